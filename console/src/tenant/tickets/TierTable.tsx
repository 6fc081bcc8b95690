// What each support tier promises.
import { DataTable, TwoLines } from "../../display/DataTable";
import { CLOCKS, describeHours, describeTarget, type Tier } from "../../support/tiers";

export function TierTable({ tiers }: { tiers: Tier[] }) {
  return (
    <DataTable
      label="Support tiers"
      rows={tiers}
      rowKey={({ id }) => id}
      empty={{ title: "No support tiers" }}
      columns={[
        {
          header: "Tier and hours",
          cell: ({ name, hours }) => <TwoLines under={describeHours(hours)}>{name}</TwoLines>,
        },
        ...Object.entries(CLOCKS).map(([clock, header]) => ({
          header,
          cell: (tier: Tier) => describeTarget(tier[clock as keyof typeof CLOCKS]),
        })),
      ]}
    />
  );
}
