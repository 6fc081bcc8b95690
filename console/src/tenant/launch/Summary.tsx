// What is about to be ordered and what it will cost, above the button that orders it.
import { Alert, Stack, Text } from "@mantine/core";
import { useSession } from "../../accounts/session";
import { Facts, Panel } from "../../display/Panel";
import { sum, times } from "../../format/decimal";
import { formatExactMoney, formatMoney } from "../../format/money";
import { humanise } from "../../format/quantity";
import { FormProblem, SubmitButton } from "../../forms/Form";
import type { ApiForm } from "../../forms/useApiForm";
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
  return (
    <div className={classes.summary}>
      <Panel title="Summary">
        <Stack gap="sm">
          <Facts
            facts={{
              GPUs: `${gpus} × ${offer.gpu_model}`,
              With: offer.per_gpu && describeResources(offer.per_gpu, gpus),
              Isolation: humanise(offer.isolation),
              Image: image,
            }}
          />
          <div className={classes.cost} role="status" aria-label="Cost">
            <b>{formatExactMoney(hourly, offer.currency)}</b> per hour
          </div>
          <Credit hourly={hourly} />
          <FormProblem form={form} />
          <SubmitButton form={form} wide disabled={!mayOrder}>
            Launch
          </SubmitButton>
          <Text size="xs" c="dimmed" ta="center">
            Billed by the second, from when you can log in.
          </Text>
        </Stack>
      </Panel>
    </div>
  );
}
