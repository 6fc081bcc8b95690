// The operator's logo and name. With no logo, the name's first letter stands in.
import classes from "./BrandMark.module.css";
import { useStorefront } from "./storefront";

export function initialOf(name: string): string {
  return ([...name.trim()][0] ?? "?").toUpperCase();
}

export function BrandMark() {
  const { brand, logo_url } = useStorefront();
  return (
    <span className={classes.mark}>
      {logo_url ? (
        <img src={logo_url} alt="" className={classes.logo} />
      ) : (
        <span className={classes.initial} data-initial={initialOf(brand.name)} aria-hidden />
      )}
      <span className={classes.name}>{brand.name}</span>
    </span>
  );
}
