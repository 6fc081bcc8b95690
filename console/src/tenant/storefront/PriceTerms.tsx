// What an offer costs beyond its headline: its terms, its meters and its conditions.
import { Badge, Text } from "@mantine/core";
import { waysToRent } from "../../billing/prices";
import { describeServiceLevel } from "../../billing/serviceLevel";
import { meterFacts, TERM_NAMES, TERM_NOTES } from "../../billing/terms";
import { formatMoney } from "../../format/money";
import { formatDate } from "../../format/time";
import { describeEarlyEnd, describeUnit, priceOf, sellsTerms, unitOf, type Offer } from "./offers";
import classes from "./Storefront.module.css";

/** What sets this customer's offer apart from the public's. */
export function OfferBadges({ offer: { private_to, pilot, discount } }: { offer: Offer }) {
  const labels = [
    pilot ? "Pilot" : private_to && "Private offer",
    discount && discount !== "0" && `Your ${discount}% off is included`,
  ];
  return labels.map(
    (label) =>
      label && (
        <Badge key={label} component="span" color="teal">
          {label}
        </Badge>
      ),
  );
}

/** What is charged apart from GPU time, what outages earn and where a pilot ends, for a list of facts. */
export function conditionsOf({ meters, setup_fee, pilot, service_level, currency }: Offer) {
  return {
    ...meterFacts(meters, currency),
    "Setup fee":
      setup_fee && `${formatMoney(setup_fee.amount, currency)} once (${setup_fee.description})`,
    "Service level": describeServiceLevel(service_level),
    Pilot:
      pilot &&
      `Its leases stop on ${formatDate(pilot.ends_at)}, or once ${formatMoney(pilot.spend_cap, currency)} is spent`,
  };
}

export function PriceTerms({ offer }: { offer: Offer }) {
  const listed = waysToRent(offer).filter((price) => offer.terms.includes(price));
  const conditions = Object.entries({
    ...conditionsOf(offer),
    "Ending a term early": sellsTerms(offer) && describeEarlyEnd(offer),
  }).filter(([, text]) => text);
  return (
    <>
      {offer.terms.length > 0 && (
        <ul className={classes.sizes} aria-label={`Terms of ${offer.id}`}>
          {listed.map(({ term }) => (
            <li key={term}>
              <Text fw={650}>{TERM_NAMES[term]}</Text>
              <Text size="xs" c="dimmed">
                <Text span fw={600} c="var(--mantine-color-text)">
                  {priceOf(offer, unitOf(offer), term)}
                </Text>{" "}
                {describeUnit(offer)}
              </Text>
              {TERM_NOTES[term] && (
                <Text size="xs" c="dimmed">
                  {TERM_NOTES[term]}
                </Text>
              )}
            </li>
          ))}
        </ul>
      )}
      {conditions.length > 0 && (
        <dl className={classes.conditions}>
          {conditions.map(([name, text]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{text}</dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}
