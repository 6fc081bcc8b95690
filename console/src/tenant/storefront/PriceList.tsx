// What is for sale, at what price, and how much of it is free now.
import { Anchor, Button, Group, Text, Title } from "@mantine/core";
import { Store } from "lucide-react";
import { Link } from "wouter";
import { Simulated } from "../../display/badges";
import { Empty } from "../../display/states";
import { humanise } from "../../format/quantity";
import { Availability, describeOffer, priceOf, type Offer } from "./offers";
import classes from "./Storefront.module.css";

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
                {offer.gpu_model}
              </Title>
              {offer.simulated && <Simulated />}
            </Group>
            <Text c="dimmed">{describeOffer(offer)}</Text>
            <Text c="dimmed">
              {offer.id} ·{" "}
              <Anchor href={`#${offer.isolation}`} underline="always">
                {humanise(offer.isolation)} isolation
              </Anchor>
            </Text>
          </div>
          <div>
            <Availability offer={offer} />
            {offer.available_gpus > 0 && (
              <Text size="xs" c="dimmed" mt={4}>
                Up to {offer.largest_available} in one pod
              </Text>
            )}
          </div>
          <div>
            <div className={classes.price}>{priceOf(offer)}</div>
            <Text size="xs" c="dimmed">
              per GPU-hour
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
        </li>
      ))}
    </ul>
  );
}
