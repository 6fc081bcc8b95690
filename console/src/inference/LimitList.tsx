// The limits on inference requests, one to a line.
import { Text } from "@mantine/core";
import { formatBytes, plural } from "../format/quantity";
import type { Limits } from "./limits";

export function LimitList({ limits }: { limits: Limits }) {
  const { requests_per_minute: requests, tokens_per_minute: tokens, request_bytes: bytes } = limits;
  const lines = [
    requests && `${plural(requests, "request")} a minute`,
    tokens && `${plural(tokens, "token")} a minute`,
    bytes && `${formatBytes(bytes)} a request`,
  ].filter(Boolean);
  if (lines.length === 0) return <Text c="dimmed">None</Text>;
  return lines.map((line) => <div key={line}>{line}</div>);
}
