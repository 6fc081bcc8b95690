// What is about to be rented from the market and what it will cost, above the button that rents it.
import { Alert, Stack, Text } from "@mantine/core";
import { useSession } from "../../accounts/session";
import { TERM_NAMES } from "../../billing/terms";
import { useStorefront } from "../../brand/storefront";
import { Simulated } from "../../display/badges";
import { Facts, Panel } from "../../display/Panel";
import { formatGpus } from "../../format/quantity";
import { formatSpan, formatTime } from "../../format/time";
import { FormProblem, SubmitButton } from "../../forms/Form";
import type { ApiForm } from "../../forms/useApiForm";
import { CLASS_NAMES } from "../../leases/isolation";
import { isMachine, PRODUCT_NAMES } from "../../leases/products";
import { ThirdPartyMark } from "../../market/hosts";
import { describeRuntime, formatScore, isResale, type Listing } from "../../market/listing";
import { Cost } from "../launch/Cost";
import classes from "../launch/Launch.module.css";
import type { Draft } from "../launch/order";
import { bidOf } from "../launch/wish";

interface Props {
  form: ApiForm<Draft>;
  listing: Listing;
  /** The server chooses again when the order is placed. */
  isMatch: boolean;
  isGone: boolean;
  image: string;
}

function describeBilling({ listing, isMatch }: Props): string {
  if (isResale(listing))
    return "A resale is final. It starts by itself, and is billed to its end, with any meters of its offer.";
  return isMatch
    ? "You get the best match at that moment, at this price or less. The operator’s own offers may add meters or a setup fee."
    : "Billed by the second, from when you can log in.";
}

export function RentSummary(props: Props) {
  const { form, listing, isMatch, isGone, image } = props;
  const { term, host, supplier, notice, starts_at, ends_at } = listing;
  const { currency } = useStorefront();
  const mayOrder = useSession().organisation?.standing === "active";
  const gpus = Number(form.values.gpus);
  const unbid = (term === "interruptible" && listing.floor) || listing.price_per_gpu_hour;
  return (
    <div className={classes.summary}>
      <Panel
        title={isMatch ? "The best match now" : "Summary"}
        actions={listing.simulated && <Simulated />}
      >
        <Stack gap="sm">
          <Facts
            facts={{
              Product: PRODUCT_NAMES[listing.product],
              GPUs: `${formatGpus(gpus)} × ${listing.gpu_model}`,
              Runs: describeRuntime(listing),
              Isolation: !isMachine(listing) && CLASS_NAMES[listing.isolation],
              Host:
                host === "operator" ? (
                  "The operator"
                ) : (
                  <>
                    {supplier} <ThirdPartyMark />
                  </>
                ),
              Region: listing.region,
              Reliability: formatScore(listing.reliability),
              Notice: notice && `At least ${formatSpan(notice)}, if it is taken back`,
              Image: image,
              Term: term !== "on_demand" && TERM_NAMES[term],
              From: starts_at && formatTime(starts_at),
              Until: ends_at && formatTime(ends_at),
            }}
          />
          <Cost
            offer={{ currency, meters: [], setup_fee: null }}
            price={{ term, price_per_gpu_hour: bidOf(form.values, term) ?? unbid }}
            rented={{ gpus, extrasPerHour: "0" }}
            wish={listing}
          />
          {isGone && (
            <Alert color="yellow" py="sm">
              {isMatch ? "No listing meets these needs now." : "This listing is not on sale now."}
            </Alert>
          )}
          <FormProblem form={form} />
          <SubmitButton form={form} wide disabled={!mayOrder}>
            {isResale(listing) ? "Buy the term" : "Rent"}
          </SubmitButton>
          <Text size="xs" c="dimmed" ta="center">
            {describeBilling(props)}
          </Text>
        </Stack>
      </Panel>
    </div>
  );
}
