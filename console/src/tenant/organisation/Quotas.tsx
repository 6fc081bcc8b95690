// How much of each of the organisation's quotas is in use.
import { Group, Progress, Stack, Text } from "@mantine/core";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatMoney } from "../../format/money";
import { formatGpus, formatNumber } from "../../format/quantity";
import { useAccount, useBalance } from "../queries";
import { AskTheOperator } from "../tickets/AskTheOperator";

interface MeterProps {
  label: string;
  used: number;
  most: number;
  format?: (value: number) => string;
}

function Meter({ label, used, most, format = formatNumber }: MeterProps) {
  const percent = used >= most ? 100 : Math.round((100 * used) / most);
  return (
    <div>
      <Group justify="space-between" mb={6}>
        <Text fw={500}>{label}</Text>
        <Text c="dimmed">
          {format(used)} of {format(most)}
        </Text>
      </Group>
      <Progress
        aria-label={label}
        size="sm"
        value={percent}
        color={used >= most ? "yellow" : undefined}
      />
    </div>
  );
}

export function Quotas() {
  const balance = useBalance().data;
  return (
    <Panel title="Quotas">
      <Loaded query={useAccount()}>
        {({ organisation: { quota, may_send_mail }, eighths_held, leases_held }) => (
          <Stack gap="md">
            <Meter label="GPUs" used={eighths_held / 8} most={quota.gpus} format={formatGpus} />
            <Meter label="Leases" used={leases_held} most={quota.leases} />
            {balance && quota.spend_per_hour && (
              <Meter
                label="Spend per hour"
                used={Number(balance.spend_per_hour)}
                most={Number(quota.spend_per_hour)}
                format={(amount) => formatMoney(amount.toFixed(6), balance.currency)}
              />
            )}
            <Text size="xs" c="dimmed">
              {!may_send_mail && "Outbound mail ports are closed. "}
              To have a limit raised, <AskTheOperator />.
            </Text>
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}
