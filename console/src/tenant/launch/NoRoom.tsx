// Why an order found no room, what would fit instead, and the way into the queue.
import { Alert, Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import { sentence } from "../../api/problem";
import { formatTime } from "../../format/time";
import { FormProblem, SubmitButton } from "../../forms/Form";
import { useApiForm } from "../../forms/useApiForm";
import { WAIT_CHOICES, type Shortage, type Wish } from "../../leases/placement";
import classes from "./Launch.module.css";

interface Props {
  shortage: Shortage;
  onTake: (order: Wish) => void;
  onWait: (wait: string) => Promise<unknown>;
}

/** The server words a start in UTC, and the form is in the browser's zone. */
function labelOf({ summary, order }: Shortage["alternatives"][number]): string {
  if (order.starts_at && summary.startsWith("start at "))
    return `Start on ${formatTime(order.starts_at)}`;
  return sentence(summary).slice(0, -1);
}

function Queue({ onWait }: Pick<Props, "onWait">) {
  const form = useApiForm({ initialValues: { wait: "1h" }, submit: ({ wait }) => onWait(wait) });
  return (
    <form onSubmit={form.send} noValidate>
      <Stack gap="xs">
        <Text>
          In the queue, it starts by itself when there is room, at today’s price. Waiting is free.
        </Text>
        <Group gap="xs" align="flex-end">
          <NativeSelect label="Give up after" data={WAIT_CHOICES} {...form.getInputProps("wait")} />
          <SubmitButton form={form}>Wait in the queue</SubmitButton>
        </Group>
        <FormProblem form={form} />
      </Stack>
    </form>
  );
}

export function NoRoom({ shortage, onTake, onWait }: Props) {
  const alert = useRef<HTMLDivElement>(null);
  useEffect(() => {
    alert.current?.focus({ preventScroll: true });
    alert.current?.scrollIntoView({ block: "center" });
  }, [shortage]);
  return (
    <Alert
      ref={alert}
      tabIndex={-1}
      color="yellow"
      icon={<TriangleAlert size={18} />}
      title="There is no room for this order"
    >
      <Stack gap="sm">
        <Text>{sentence(shortage.detail)}</Text>
        {shortage.alternatives.length > 0 && (
          <div role="group" aria-label="Alternatives">
            <Text mb={6}>These would fit. Choosing one fills in the form, and orders nothing.</Text>
            <Group gap="xs">
              {shortage.alternatives.map((one) => (
                <Button
                  key={one.summary}
                  variant="default"
                  className={classes.alternative}
                  onClick={() => onTake(one.order)}
                >
                  {labelOf(one)}
                </Button>
              ))}
            </Group>
          </div>
        )}
        {shortage.can_wait && <Queue onWait={onWait} />}
      </Stack>
    </Alert>
  );
}
