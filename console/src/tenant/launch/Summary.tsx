// What is about to be ordered and what it will cost, above the button that orders it.
import { Alert, Stack, Text } from "@mantine/core";
import { useSession } from "../../accounts/session";
import { TERM_NAMES } from "../../billing/terms";
import { Facts, Panel } from "../../display/Panel";
import { formatBytes, formatGpus, formatPercent } from "../../format/quantity";
import { FormProblem, SubmitButton } from "../../forms/Form";
import type { ApiForm } from "../../forms/useApiForm";
import { canLend, CLASS_NAMES, describeLending } from "../../leases/isolation";
import { describeEarlyEnd, describeResources, priceOn, type Offer } from "../storefront/offers";
import { conditionsOf } from "../storefront/PriceTerms";
import { Cost } from "./Cost";
import classes from "./Launch.module.css";
import { rentedUnder, type Draft } from "./order";

interface Props {
  form: ApiForm<Draft>;
  offer: Offer;
  image: string;
}

export function Summary({ form, offer, image }: Props) {
  const mayOrder = useSession().organisation?.standing === "active";
  const rented = rentedUnder(offer, form.values);
  const { gpus } = rented;
  const price = priceOn(offer, form.values.term);
  const fixed = price.term !== "on_demand";
  const size = offer.sizes.find((one) => one.gpus === gpus);
  return (
    <div className={classes.summary}>
      <Panel title="Summary">
        <Stack gap="sm">
          <Facts
            facts={{
              GPUs: `${formatGpus(gpus)} × ${offer.gpu_model}`,
              "GPU memory": size && formatBytes(size.memory_bytes),
              Compute:
                size &&
                `${formatPercent(size.compute_millis / 1000)} of the GPU${canLend(offer.isolation) ? `. ${describeLending(offer.lends_idle_time)}` : ""}`,
              With: offer.per_gpu && describeResources(offer.per_gpu, gpus),
              Isolation: CLASS_NAMES[offer.isolation],
              Image: image,
              Term:
                fixed &&
                `${TERM_NAMES[price.term]}${form.values.auto_renew ? ", renewed automatically" : ""}`,
              "Ending early": fixed && describeEarlyEnd(offer),
              ...conditionsOf(offer),
            }}
          />
          <Cost offer={offer} price={price} rented={rented} />
          {size?.available === 0 && (
            <Alert color="yellow" role="note" py="sm">
              {offer.isolation === "team"
                ? "This size is sold out, unless it fits on a GPU that your organisation already has."
                : "This size is sold out just now."}
            </Alert>
          )}
          <FormProblem form={form} />
          <SubmitButton form={form} wide disabled={!mayOrder}>
            Launch
          </SubmitButton>
          <Text size="xs" c="dimmed" ta="center">
            {fixed
              ? "The term starts when you can log in, and is billed even while the pod is stopped."
              : `Billed by the ${offer.billed_by}, from when you can log in.`}
            {!fixed && offer.billed_by === "minute" && " Each run is rounded up to a whole minute."}
          </Text>
        </Stack>
      </Panel>
    </div>
  );
}
