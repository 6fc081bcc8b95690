// What is for sale, at what price, and how much of it is free now.
import { Anchor, Button, Group, Text, Title } from "@mantine/core";
import { Store } from "lucide-react";
import { Link } from "wouter";
import { Simulated } from "../../display/badges";
import { Empty } from "../../display/states";
import { formatGpus } from "../../format/quantity";
import { isShare } from "../../leases/isolation";
import { isMachine, NOUNS } from "../../leases/products";
import {
  Availability,
  describeOffer,
  describeSale,
  describeUnit,
  isAvailable,
  kindOf,
  mostOf,
  priceOf,
  titleOf,
  unitOf,
  type Offer,
} from "./offers";
import { OfferBadges, PriceTerms } from "./PriceTerms";
import { SizeCard } from "./SizeCard";
import classes from "./Storefront.module.css";

function largestOf(offer: Offer): string {
  const { isolation, sizes } = offer;
  if (!isShare(isolation)) return String(mostOf(offer));
  return `${formatGpus(sizes.findLast(({ available }) => available > 0)?.gpus ?? 0)} GPU`;
}

export function PriceList({ offers }: { offers: Offer[] }) {
  if (offers.length === 0) {
    return <Empty icon={Store} title="Nothing is on sale yet" text="Come back soon." />;
  }
  return (
    <ul className={classes.offers} aria-label="Offers">
      {offers.map((offer) => (
        <li key={offer.id}>
          <div>
            <Group gap="xs" mb={2}>
              <Title order={3} fz="lg">
                {titleOf(offer)}
              </Title>
              {offer.simulated && <Simulated />}
              <OfferBadges offer={offer} />
            </Group>
            <Text c="dimmed">{describeOffer(offer)}</Text>
            <Text c="dimmed">
              {offer.id} ·{" "}
              <Anchor href={`#${kindOf(offer).id}`} underline="always">
                {kindOf(offer).name}
                {!isMachine(offer) && " isolation"}
              </Anchor>{" "}
              · {describeSale(offer)}
              {offer.lends_idle_time && " · Can borrow idle GPU time"}
            </Text>
          </div>
          <div>
            <Availability offer={offer} />
            {isAvailable(offer) && (
              <Text size="xs" c="dimmed" mt={4}>
                Up to {largestOf(offer)} in one {NOUNS[offer.product]}
              </Text>
            )}
          </div>
          <div>
            <div className={classes.price}>{priceOf(offer, unitOf(offer))}</div>
            <Text size="xs" c="dimmed">
              {describeUnit(offer)}
            </Text>
          </div>
          <Button
            component={Link}
            href={`/launch?${new URLSearchParams({ offer: offer.id })}`}
            variant="light"
            aria-label={`Launch ${offer.id}`}
          >
            Launch
          </Button>
          {offer.sizes.length > 0 && (
            <ul className={classes.sizes} aria-label={`Sizes of ${offer.id}`}>
              {offer.sizes.map((size) => (
                <li key={size.gpus}>
                  <SizeCard offer={offer} size={size} />
                </li>
              ))}
            </ul>
          )}
          <PriceTerms offer={offer} />
        </li>
      ))}
    </ul>
  );
}
