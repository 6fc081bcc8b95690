// What is about to be ordered and what it will cost, above the button that orders it.
import { Alert, Stack, Text } from "@mantine/core";
import { useSession } from "../../accounts/session";
import { FREE, usePriceOf } from "../../billing/services";
import { isPrepaid, TERM_NAMES } from "../../billing/terms";
import { Facts, Panel } from "../../display/Panel";
import { formatBytes, formatGpus, formatPercent } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { FormProblem, SubmitButton } from "../../forms/Form";
import type { ApiForm } from "../../forms/useApiForm";
import { canLend, CLASS_NAMES, describeLending } from "../../leases/isolation";
import { CLOSENESS_NAMES } from "../../leases/placement";
import { describeProduct, isMachine, NOUNS } from "../../leases/products";
import { describeEarlyEnd, describeResources, priceOn, type Offer } from "../storefront/offers";
import { conditionsOf } from "../storefront/PriceTerms";
import { Cost } from "./Cost";
import classes from "./Launch.module.css";
import { rentedUnder, type Draft } from "./order";
import type { Wished } from "./wish";

interface Props {
  form: ApiForm<Draft>;
  offer: Offer;
  wish: Wished;
  image: string;
}

export function Summary({ form, offer, wish, image }: Props) {
  const mayOrder = useSession().organisation?.standing === "active";
  const rented = rentedUnder(offer, form.values);
  const { gpus, nodes, within, starts_at, ends_at } = wish;
  const posted = priceOn(offer, form.values.term);
  const price = { ...posted, price_per_gpu_hour: wish.bid ?? posted.price_per_gpu_hour };
  const { volumes, network, public_address } = form.values;
  const isHosted = offer.product !== "metal";
  const noun = NOUNS[offer.product];
  const addressPrice = usePriceOf()("public_addresses");
  const fixed = isPrepaid(price.term);
  const size = offer.sizes.find((one) => one.gpus === gpus);
  return (
    <div className={classes.summary}>
      <Panel title="Summary">
        <Stack gap="sm">
          <Facts
            facts={{
              Product: describeProduct(offer),
              Nodes: within && `${nodes}, within ${CLOSENESS_NAMES[within].replace("One", "one")}`,
              [nodes > 1 ? "On each" : "GPUs"]: `${formatGpus(gpus)} × ${offer.gpu_model}`,
              "GPU memory": size && formatBytes(size.memory_bytes),
              Compute:
                size &&
                `${formatPercent(size.compute_millis / 1000)} of the GPU${canLend(offer.isolation) ? `. ${describeLending(offer.lends_idle_time)}` : ""}`,
              With: offer.per_gpu && describeResources(offer.per_gpu, gpus),
              Isolation: !isMachine(offer) && CLASS_NAMES[offer.isolation],
              Region: wish.region,
              Image: image,
              Volumes: isHosted && volumes.map(({ volume }) => volume).join(", "),
              Network: network,
              "Public address":
                isHosted &&
                public_address &&
                `${nodes > 1 ? "One for each node" : "Yes"}${addressPrice && addressPrice !== FREE ? `, at ${addressPrice} extra` : ""}`,
              Term:
                price.term !== "on_demand" &&
                `${TERM_NAMES[price.term]}${wish.auto_renew ? ", renewed automatically" : ""}`,
              From: starts_at && formatTime(starts_at),
              Until: ends_at && formatTime(ends_at),
              "Ending early": fixed && describeEarlyEnd(offer),
              ...conditionsOf(offer),
            }}
          />
          <Cost offer={offer} price={price} rented={rented} wish={wish} />
          {size?.available === 0 && (
            <Alert color="yellow" role="note" py="sm">
              {offer.isolation === "team"
                ? "This size is sold out, unless it fits on a GPU that your organisation already has."
                : "This size is sold out just now. Press Launch to see what else would fit, or to wait in the queue."}
            </Alert>
          )}
          <FormProblem form={form} />
          <SubmitButton form={form} wide disabled={!mayOrder}>
            {starts_at ? "Reserve" : "Launch"}
          </SubmitButton>
          <Text size="xs" c="dimmed" ta="center">
            {starts_at || ends_at
              ? `It starts ${starts_at ? "by itself then" : "now"}, and is billed to its end even while the ${noun} is stopped.`
              : fixed
                ? `The term starts when you can log in, and is billed even while the ${noun} is stopped.`
                : `Billed by the ${offer.billed_by}, from when you can log in.`}
            {!fixed && offer.billed_by === "minute" && " Each run is rounded up to a whole minute."}
          </Text>
        </Stack>
      </Panel>
    </div>
  );
}
