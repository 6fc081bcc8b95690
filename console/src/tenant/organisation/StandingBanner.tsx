// Says why an organisation cannot run leases, for as long as it cannot.
import { Alert } from "@mantine/core";
import { Hourglass, OctagonPause } from "lucide-react";
import { useSession } from "../../accounts/session";
import { sentence } from "../../api/problem";
import { AskTheOperator } from "../tickets/AskTheOperator";

export function StandingBanner() {
  const { organisation } = useSession();
  const frame = { mb: "lg", role: "status", className: "screen-only" };
  if (organisation?.standing === "pending") {
    return (
      <Alert {...frame} color="yellow" icon={<Hourglass size={18} />} title="Waiting for approval">
        You will get a mail when you can launch and invite people. Until then, you can add SSH keys.
      </Alert>
    );
  }
  if (organisation?.standing === "suspended") {
    const reason = organisation.suspension_reason;
    return (
      <Alert
        {...frame}
        color="red"
        icon={<OctagonPause size={18} />}
        title="This organisation is suspended"
      >
        {reason && sentence(reason)} Its leases are stopped and not billed, and their disks are
        kept. To have it resumed, <AskTheOperator />.
      </Alert>
    );
  }
  return null;
}
