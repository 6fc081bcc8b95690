// What is about to be ordered and what it will cost, above the button that orders it.
import { Alert, Stack, Text } from "@mantine/core";
import { useSession } from "../../accounts/session";
import { Facts, Panel } from "../../display/Panel";
import { sum, times } from "../../format/decimal";
import { formatExactMoney, formatMoney } from "../../format/money";
import { formatBytes, formatGpus, formatPercent } from "../../format/quantity";
import { FormProblem, SubmitButton } from "../../forms/Form";
import type { ApiForm } from "../../forms/useApiForm";
import { canLend, CLASS_NAMES, describeLending } from "../../leases/isolation";
import { describeCreditSpan, secondsOfCredit } from "../billing/credit";
import { useBalance } from "../queries";
import { describeResources, type Offer } from "../storefront/offers";
import { AskTheOperator } from "../tickets/AskTheOperator";
import classes from "./Launch.module.css";
import type { Draft } from "./order";

function Credit({ hourly }: { hourly: string }) {
  const balance = useBalance().data;
  if (!balance || Number(hourly) === 0) return null;
  const seconds = secondsOfCredit(balance.available, sum([balance.spend_per_hour, hourly]));
  if (seconds === 0) {
    return (
      <Alert color="yellow" role="note" py="sm">
        You have no credit. To get some, <AskTheOperator />.
      </Alert>
    );
  }
  return (
    <Text size="xs" c="dimmed">
      With all your leases running, your {formatMoney(balance.available, balance.currency)} of
      credit lasts {describeCreditSpan(seconds)}.
    </Text>
  );
}

interface Props {
  form: ApiForm<Draft>;
  offer: Offer;
  image: string;
}

export function Summary({ form, offer, image }: Props) {
  const mayOrder = useSession().organisation?.standing === "active";
  const gpus = Number(form.values.gpus) || 0;
  const hourly = times(offer.price_per_gpu_hour, gpus);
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
            }}
          />
          <div className={classes.cost} role="status" aria-label="Cost">
            <b>{formatExactMoney(hourly, offer.currency)}</b> per hour
          </div>
          {size?.available === 0 && (
            <Alert color="yellow" role="note" py="sm">
              {offer.isolation === "team"
                ? "This size is sold out, unless it fits on a GPU that your organisation already has."
                : "This size is sold out just now."}
            </Alert>
          )}
          <Credit hourly={hourly} />
          <FormProblem form={form} />
          <SubmitButton form={form} wide disabled={!mayOrder}>
            Launch
          </SubmitButton>
          <Text size="xs" c="dimmed" ta="center">
            Billed by the {offer.billed_by}, from when you can log in.
            {offer.billed_by === "minute" && " Each run is rounded up to a whole minute."}
          </Text>
        </Stack>
      </Panel>
    </div>
  );
}
