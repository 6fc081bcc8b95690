// A link to the third party whose node it is, which is a supplier or a source.
import { NameLink } from "../../display/NameLink";
import { TextLink } from "../../display/TextLink";
import { SupplierLink } from "../links";
import { useSources } from "../queries";

export function OwnerLink({ org, name }: { org: string; name?: string }) {
  const sources = useSources().data;
  if (!sources) return name ?? org;
  const source = sources.find((each) => each.org === org);
  if (source) return <TextLink href="/federation?tab=sources">{source.name}</TextLink>;
  return name ? <SupplierLink id={org} name={name} /> : <NameLink list="suppliers" id={org} />;
}
