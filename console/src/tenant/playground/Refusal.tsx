// Why a model did not answer, or stopped answering.
import { Alert } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { describeError, hasCode, Problem } from "../../api/problem";
import { WayToPay } from "../../billing/WayToPay";

const TITLES: Record<string, string> = {
  insufficient_quota: "There is not enough credit",
  credit_held: "There is not enough credit",
  rate_limit_exceeded: "A limit is reached",
  queue_full: "The model is busy",
  queue_timeout: "The model is busy",
  model_starting: "The model is still starting",
  model_unavailable: "The model is not available",
  context_length_exceeded: "This is too long for the model",
};

export function Refusal({ error }: { error: unknown }) {
  const title = (error instanceof Problem && TITLES[error.code]) || "The request failed";
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} title={title}>
      {describeError(error)} {hasCode(error, "insufficient_quota") && <WayToPay inNewTab />}
    </Alert>
  );
}
