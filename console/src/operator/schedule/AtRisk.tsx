// The reservations whose GPUs are in doubt, however far ahead they are.
import { Alert, List } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { sentence } from "../../api/problem";
import { plural } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { LeaseLink } from "../links";
import { useOverview } from "../queries";
import { useLeasesIn } from "./leases";

const LISTED = 5;

function Soonest({ count }: { count: number }) {
  const risks = (useLeasesIn("reserved", count).data ?? [])
    .flatMap(({ booking, ...lease }) =>
      booking?.risk ? [{ ...lease, ...booking, risk: booking.risk }] : [],
    )
    .sort((a, b) => Date.parse(a.starts_at) - Date.parse(b.starts_at));
  return (
    <List size="sm">
      {risks.slice(0, LISTED).map(({ id, name, organisation, starts_at, risk }) => (
        <List.Item key={id}>
          <LeaseLink inline id={id} name={name} /> of {organisation} starts on{" "}
          {formatTime(starts_at)}. {sentence(risk)}
        </List.Item>
      ))}
      {risks.length > LISTED && (
        <List.Item>And {risks.length - LISTED} that start later.</List.Item>
      )}
    </List>
  );
}

export function AtRisk() {
  const count = useOverview().data?.reservations_at_risk;
  if (!count) return null;
  return (
    <Alert
      role="status"
      color="red"
      icon={<TriangleAlert size={18} />}
      title={`${plural(count, "reservation")} at risk`}
    >
      <Soonest count={count} />
    </Alert>
  );
}
