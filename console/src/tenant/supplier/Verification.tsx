// Whether a node is what its supplier says, with what was measured beside what was claimed.
import { Button, Stack, Text } from "@mantine/core";
import { call, tenantApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { Panel } from "../../display/Panel";
import { formatTime } from "../../format/time";
import { useAction } from "../../forms/useAction";
import { FigureTable } from "../../market/FigureTable";
import { useMaySupply, type SuppliedNode } from "./queries";

export function Verification({ node: { id, claimed, verification } }: { node: SuppliedNode }) {
  const { state, detail, at, measured } = verification;
  const isOver = state === "passed" || state === "failed";
  const again = useAction(
    () => call(tenantApi.POST("/v1/supplied-nodes/{id}/verify", { params: { path: { id } } })),
    "It will be verified again.",
  );
  return (
    <Panel
      flush
      title="Verification"
      actions={
        useMaySupply() &&
        isOver && (
          <Button variant="default" size="xs" loading={again.busy} onClick={() => again.run()}>
            Verify again
          </Button>
        )
      }
    >
      <Stack gap={6} p="md" role="status" aria-label="Verification">
        <Text component="div" c="dimmed">
          <StateBadge state={state} color={state === "passed" ? "green" : undefined} />{" "}
          {isOver && at && formatTime(at)}
        </Text>
        {detail && <Text>{sentence(detail)}</Text>}
      </Stack>
      <FigureTable claimed={claimed} measured={measured} />
    </Panel>
  );
}
