// Who can call a model.
import { NameLink } from "../../display/NameLink";
import type { Model } from "../../inference/model";

export function Audience({ model: { org } }: { model: Model }) {
  return org ? <NameLink list="customers" id={org} /> : "Everyone";
}
