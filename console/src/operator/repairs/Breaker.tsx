// Halting and resuming automatic repairs, and the warning while they are halted.
import { Alert, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { OctagonPause, Play } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { sentence } from "../../api/problem";
import { formatTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { Allowed } from "../controls/Allowed";
import { LIVE_MS } from "../queries";

const WHILE_HALTED =
  "Faulty parts still go off sale and their meters still stop, but nothing is reset, rebooted or moved unless somebody asks for it.";

function useAutomation() {
  return useQuery({
    queryKey: ["automation"],
    queryFn: () => call(operatorApi.GET("/operator/v1/automation")),
    refetchInterval: LIVE_MS,
  }).data;
}

export function BreakerButton() {
  const automation = useAutomation();
  if (!automation) return null;
  const { halted } = automation;
  const flip = () =>
    call(operatorApi.PUT("/operator/v1/automation", { body: { halted: !halted } }));
  return (
    <Allowed to="serve_customers">
      {halted ? (
        <ConfirmButton
          key="resume"
          leftSection={<Play size={16} />}
          label="Resume automation"
          title="Resume automatic repairs?"
          confirmLabel="Resume"
          action={flip}
          done="Automatic repairs have resumed."
        >
          The resets, reboots and moves that were held back go ahead. If many nodes failed together,
          find out why first.
        </ConfirmButton>
      ) : (
        <ConfirmButton
          key="halt"
          variant="default"
          leftSection={<OctagonPause size={16} />}
          label="Halt automation"
          title="Halt automatic repairs?"
          confirmLabel="Halt"
          action={flip}
          done="Automatic repairs are halted."
        >
          {WHILE_HALTED}
        </ConfirmButton>
      )}
    </Allowed>
  );
}

export function HaltNotice() {
  const automation = useAutomation();
  if (!automation?.halted) return null;
  const { reason, since } = automation;
  return (
    <Alert
      color="red"
      role="status"
      icon={<OctagonPause size={18} />}
      title={`Automatic repairs are halted${since ? `, since ${formatTime(since)}` : ""}`}
    >
      {reason && <Text mb={4}>{sentence(reason)}</Text>}
      <Text>{WHILE_HALTED}</Text>
    </Alert>
  );
}
