// Says, on every screen, that credit is low, has run out or is overdue.
import { Alert } from "@mantine/core";
import { CircleAlert, Hourglass } from "lucide-react";
import { useRoute } from "wouter";
import { WayToPay } from "../../billing/WayToPay";
import { isZero } from "../../format/decimal";
import { formatSpan } from "../../format/time";
import { useBalance } from "../queries";
import { describeCreditSpan, useCreditTrouble } from "./credit";

export function CreditBanner() {
  const balance = useBalance().data;
  const trouble = useCreditTrouble(balance);
  const [atBilling] = useRoute("/billing");
  const [atLaunch] = useRoute("/launch");
  if (!balance || !trouble) return null;
  const { title, text } = {
    low: {
      title: "Credit is low",
      text: `At this rate it lasts ${describeCreditSpan(balance.seconds_left ?? 0)}, and then on-demand leases stop.`,
    },
    exhausted: {
      title: "Credit has run out",
      text: `On-demand leases cannot run${isZero(balance.held) ? "" : ", but fixed terms run to their end"}. The disk of a stopped lease is kept for ${formatSpan(balance.data_kept_for)}.`,
    },
    overdue: {
      title: "An invoice is overdue",
      text: "Your credit limit is withdrawn until it is paid, and on-demand leases cannot run without credit.",
    },
  }[trouble];
  return (
    <Alert
      mb="lg"
      role="status"
      className="screen-only"
      color={trouble === "low" ? "yellow" : "red"}
      icon={trouble === "low" ? <Hourglass size={18} /> : <CircleAlert size={18} />}
      title={title}
    >
      {text} {!atBilling && <WayToPay inNewTab={atLaunch} />}
    </Alert>
  );
}
