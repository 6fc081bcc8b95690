// The three prices of a million tokens, one to a line.
import { useStorefront } from "../brand/storefront";
import { formatExactMoney } from "../format/money";
import classes from "./PriceList.module.css";
import { PRICE_PARTS, type Prices } from "./prices";

export function PriceList({ prices }: { prices: Prices }) {
  const { currency } = useStorefront();
  return PRICE_PARTS.map(({ part, name }) => (
    <div key={part} className={classes.price}>
      {formatExactMoney(prices[part], currency)} <span>{name.toLowerCase()}</span>
    </div>
  ));
}
