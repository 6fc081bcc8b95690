// Links between the operator's screens.
import { TextLink } from "../display/TextLink";

function linkTo(list: string) {
  return function ItemLink({ id, name, inline }: { id: string; name: string; inline?: boolean }) {
    return (
      <TextLink href={`/${list}/${id}`} inline={inline}>
        {name}
      </TextLink>
    );
  };
}

export const CustomerLink = linkTo("customers");
export const LeaseLink = linkTo("leases");
export const MetalLink = linkTo("metal");
export const NodeLink = linkTo("nodes");
export const PayoutLink = linkTo("payouts");
export const RepairLink = linkTo("repairs");
export const SupplierLink = linkTo("suppliers");
