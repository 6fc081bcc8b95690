// The state of a volume, a copy or a bucket in a table, with why the last change to it failed.
import { Text } from "@mantine/core";
import { sentence } from "../api/problem";
import { StateBadge } from "../display/badges";

export function StateAndFailure({ state, failure }: { state: string; failure: string | null }) {
  return (
    <>
      <StateBadge state={state} />
      {failure && (
        <Text size="xs" c="var(--mantine-color-error)" mt={2}>
          {sentence(failure)}
        </Text>
      )}
    </>
  );
}
