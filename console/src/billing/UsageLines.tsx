// A period's charges, as an invoice would list them.
import { Box } from "@mantine/core";
import { useCan } from "../accounts/session";
import { isOperatorConsole, type Tenant } from "../api/clients";
import { DataTable, TwoLines } from "../display/DataTable";
import { Sums } from "../display/Sums";
import { TextLink } from "../display/TextLink";
import { formatExactMoney, formatMoney } from "../format/money";
import { formatUnits } from "../format/quantity";
import { formatMonth } from "../format/time";
import { hasQuantity, ITEM_NAMES } from "./terms";

/** It belongs in a flush panel. */
export function UsageLines({ usage }: { usage: Tenant<"Usage"> }) {
  const { lines, currency } = usage;
  const seesLeases = useCan()("read_leases") || isOperatorConsole;
  const projects = new Map(usage.projects.map(({ project, name }) => [project, name]));
  const spansMonths = lines.some(({ month }) => month !== lines[0]?.month);
  return (
    <>
      <DataTable
        label="Charges"
        rows={lines.map((line, index) => ({ ...line, index }))}
        rowsAtATime={50}
        rowKey={({ index }) => index}
        empty={{ title: "No charges in this period" }}
        columns={[
          {
            header: "Charge",
            cell: ({ item, description, lease }) => (
              <TwoLines under={ITEM_NAMES[item]}>
                {lease && seesLeases ? (
                  <TextLink href={`/leases/${lease}`}>{description}</TextLink>
                ) : (
                  description
                )}
              </TwoLines>
            ),
          },
          projects.size > 1 && { header: "Project", cell: ({ project }) => projects.get(project) },
          spansMonths && { header: "Month", cell: ({ month }) => formatMonth(month) },
          {
            header: "Quantity",
            kind: "number",
            cell: ({ item, units, unit }) => hasQuantity(item) && formatUnits(units, unit),
          },
          {
            header: "Unit price",
            kind: "number",
            cell: ({ item, unit_price }) =>
              hasQuantity(item) && formatExactMoney(unit_price, currency),
          },
          { header: "Amount", kind: "number", cell: ({ amount }) => formatMoney(amount, currency) },
        ]}
      />
      {lines.length > 0 && (
        <Box px="md" pb="sm">
          <Sums
            currency={currency}
            rows={[
              {
                label: "Subtotal",
                note: "Before promotional credit and tax",
                amount: usage.subtotal,
                total: true,
              },
            ]}
          />
        </Box>
      )}
    </>
  );
}
