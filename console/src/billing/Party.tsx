// A buyer or the seller, as an invoice names them.
import type { Tenant } from "../api/clients";
import { countryName } from "../format/countries";
import classes from "./Invoice.module.css";

interface Props {
  details: Tenant<"LegalDetails">;
  /** Shown if there is no legal name. */
  knownAs: string;
  party: "buyer" | "seller";
}

export function Party({ details, knownAs, party }: Props) {
  const { name, address, country, subdivision, tax_id, reference } = details;
  return (
    <div className={classes.party}>
      <b>
        <bdi>{name ?? knownAs}</bdi>
      </b>
      {address && (
        <div>
          <bdi>{address}</bdi>
        </div>
      )}
      {country && <div>{[subdivision, countryName(country)].filter(Boolean).join(", ")}</div>}
      {tax_id && <div>Tax id: {tax_id}</div>}
      {reference && (
        <div>
          {party === "buyer" ? "Purchase order" : "Registration number"}: {reference}
        </div>
      )}
    </div>
  );
}
