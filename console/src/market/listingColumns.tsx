// The columns of a table of listings.
import { Group, Text } from "@mantine/core";
import { Simulated } from "../display/badges";
import { TwoLines, type Column } from "../display/DataTable";
import { formatExactMoney } from "../format/money";
import { formatBytes, formatGpus, formatNumber } from "../format/quantity";
import { formatSpan, formatTime } from "../format/time";
import { CLASS_NAMES, isShare } from "../leases/isolation";
import { formatSpeed, SPEEDS } from "./figures";
import { ThirdPartyMark } from "./hosts";
import { describeRuntime, formatScore, isResale, type Listing } from "./listing";

function Gpus({ listing }: { listing: Listing }) {
  const { gpu_model, gpu_memory_bytes, isolation, room } = listing;
  const facts = [
    isResale(listing) ? "Sold whole" : `Up to ${formatGpus(room)}`,
    isShare(isolation) && `${CLASS_NAMES[isolation]} shares`,
    gpu_memory_bytes > 0 && formatBytes(gpu_memory_bytes),
    describeRuntime(listing),
  ];
  return (
    <TwoLines under={facts.filter(Boolean).join(" · ")}>
      {isResale(listing) && `${formatGpus(room)} × `}
      {gpu_model} {listing.simulated && <Simulated />}
    </TwoLines>
  );
}

function Host({ listing }: { listing: Listing }) {
  const { host, supplier, region, notice, starts_at, ends_at } = listing;
  const facts = [
    `Region ${region}`,
    notice && `Notice of ${formatSpan(notice)}`,
    starts_at && `From ${formatTime(starts_at)}`,
    ends_at && `Until ${formatTime(ends_at)}`,
  ];
  return (
    <TwoLines under={facts.filter(Boolean).join(" · ")}>
      {host === "operator" ? (
        "The operator"
      ) : (
        <Group component="span" display="inline-flex" gap={6} justify="inherit">
          {supplier} <ThirdPartyMark />
        </Group>
      )}
    </TwoLines>
  );
}

function Speeds({ listing: { measured, claimed } }: { listing: Listing }) {
  return SPEEDS.map((speed) => {
    const found = formatSpeed(measured, speed);
    const claim = claimed?.[speed.key] ?? null;
    if (found === null && claim === null) return null;
    return (
      <Text key={speed.key} size="xs">
        {speed.name} {found ?? "not measured"}{" "}
        {claim !== null && (
          <Text span inherit c="dimmed">
            (claims&nbsp;{found ? formatNumber(claim) : formatSpeed(claimed, speed)})
          </Text>
        )}
      </Text>
    );
  });
}

export function listingColumns(currency: string): Column<Listing>[] {
  const price = (amount: string) => formatExactMoney(amount, currency);
  return [
    { header: "GPUs", cell: (listing) => <Gpus listing={listing} /> },
    { header: "Host", cell: (listing) => <Host listing={listing} /> },
    { header: "Measured", cell: (listing) => <Speeds listing={listing} /> },
    { header: "Reliability", kind: "number", cell: ({ reliability }) => formatScore(reliability) },
    {
      header: "Per GPU-hour",
      kind: "number",
      cell: ({ term, price_per_gpu_hour, floor }) => (
        <TwoLines under={term === "interruptible" && floor && `To win. Floor ${price(floor)}`}>
          {price(price_per_gpu_hour)}
        </TwoLines>
      ),
    },
  ];
}
