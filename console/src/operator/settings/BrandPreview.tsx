// A small storefront, in the brand as it is being typed.
import type { CSSProperties } from "react";
import { initialOf } from "../../brand/BrandMark";
import { shades } from "../../brand/shades";
import { useStorefront } from "../../brand/storefront";
import { formatExactMoney } from "../../format/money";
import { useOffers } from "../queries";
import classes from "./BrandPreview.module.css";

interface Props {
  name: string;
  colour: string;
  tagline: string;
  legal_name: string;
  support_email: string;
}

export function BrandPreview({ name, colour, tagline, legal_name, support_email }: Props) {
  const { logo_url, currency } = useStorefront();
  const offer = useOffers().data?.find(({ on_sale }) => on_sale);
  return (
    <div
      className={classes.page}
      style={{ "--fill": shades(colour)[6] } as CSSProperties}
      role="img"
      aria-label={`The storefront of ${name}, in the colour ${colour}`}
    >
      <div className={classes.bar}>
        {logo_url ? (
          <img src={logo_url} alt="" />
        ) : (
          <span className={classes.initial}>{initialOf(name)}</span>
        )}
        <strong>{name}</strong>
        <span className={classes.button}>Sign up</span>
      </div>
      <div className={classes.hero}>{tagline || "GPUs, billed by the second"}</div>
      <div className={classes.offer}>
        <div>
          <strong>{offer?.gpu_model ?? "H100"}</strong>
          <div>{formatExactMoney(offer?.price_per_gpu_hour ?? "2.40", currency)} per GPU-hour</div>
        </div>
        <span className={classes.button}>Launch</span>
      </div>
      <div className={classes.foot}>
        {[legal_name || name, support_email].filter(Boolean).join(" · ")}
      </div>
    </div>
  );
}
