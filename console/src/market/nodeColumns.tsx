// The columns for a supplied node's score and terms, for its supplier and for staff.
import type { Tenant } from "../api/clients";
import { TwoLines, type Column } from "../display/DataTable";
import { formatScore } from "./listing";

type Standing = Pick<Tenant<"SuppliedNode">, "has_joined" | "reliability" | "listing">;

export function standingColumns(
  price: (amount: string | null) => string | null,
): Column<Standing>[] {
  return [
    {
      header: "Reliability",
      kind: "number",
      cell: ({ has_joined, reliability }) => has_joined && formatScore(reliability.score),
    },
    {
      header: "Per GPU-hour",
      kind: "number",
      cell: ({ listing }) =>
        listing && (
          <TwoLines under={listing.floor && `Floor ${price(listing.floor)}`}>
            {price(listing.price_per_gpu_hour) ?? "By auction"}
          </TwoLines>
        ),
    },
  ];
}
