// Putting the rest of a lease's term on the market, and taking it off again.
import { Group, Text } from "@mantine/core";
import { Tag } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Facts } from "../../display/Panel";
import { formatExactMoney } from "../../format/money";
import { formatTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { positiveAmount } from "../../forms/rules";
import { isShare } from "../../leases/isolation";
import type { Lease } from "../../leases/lease";
import { sent, TimeField, typed } from "../TimeField";

const BUTTON = { variant: "default", size: "xs" } as const;

interface Props {
  lease: Lease;
  rental: Tenant<"Rental">;
}

function canResell({ lease, rental }: Props): boolean {
  const isWhole = lease.nodes === 1 && !isShare(lease.isolation) && lease.product !== "metal";
  return isWhole && rental.ends_at !== null && !rental.ended && !rental.auto_renew;
}

function Relist({ lease: { id, name, relisting, currency }, rental }: Props) {
  const paid = rental.periods.at(-1)?.price_per_gpu_hour ?? "0";
  return (
    <FormButton
      {...BUTTON}
      leftSection={<Tag size={14} />}
      label={relisting ? "Change the sale" : "Sell the rest"}
      title={`Sell the rest of the term of ${name}`}
      submitLabel="Put on sale"
      done={() => "The rest of the term is on sale."}
      form={{
        initialValues: {
          price_per_gpu_hour: relisting?.price_per_gpu_hour ?? paid,
          from: relisting ? typed(Date.parse(relisting.from)) : "",
        },
        validate: { price_per_gpu_hour: positiveAmount },
        submit: ({ price_per_gpu_hour, from }) =>
          call(
            tenantApi.PUT("/v1/leases/{id}/relisting", {
              params: { path: { id } },
              body: { price_per_gpu_hour: price_per_gpu_hour.trim(), from: sent(from) },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <Text>
            Nothing changes until someone buys it. Your term then ends early, and for the time that
            was sold you pay only what the buyer’s price leaves uncovered. A sale is final.
          </Text>
          <MoneyInput
            data-autofocus
            label="Price per GPU-hour"
            description={`At most the ${formatExactMoney(paid, currency)} that you pay.`}
            {...form.getInputProps("price_per_gpu_hour")}
          />
          <TimeField
            label="Give the GPUs up from"
            description="Empty means as soon as it sells, after a short notice."
            {...form.getInputProps("from")}
          />
        </>
      )}
    </FormButton>
  );
}

export function Resale({ mayChange, ...props }: Props & { mayChange: boolean }) {
  const { id, relisting, currency } = props.lease;
  return (
    <>
      {relisting && (
        <Facts
          facts={{
            "For sale": `From ${formatTime(relisting.from)}, at ${formatExactMoney(relisting.price_per_gpu_hour, currency)} per GPU-hour`,
          }}
        />
      )}
      {mayChange && (relisting || canResell(props)) && (
        <Group gap="xs">
          {canResell(props) && <Relist {...props} />}
          {relisting && (
            <ConfirmButton
              {...BUTTON}
              label="Take off sale"
              title="Take the rest of the term off sale?"
              done="It is off sale."
              action={() =>
                call(tenantApi.DELETE("/v1/leases/{id}/relisting", { params: { path: { id } } }))
              }
            >
              You keep the GPUs to the end of the term, and pay for them.
            </ConfirmButton>
          )}
        </Group>
      )}
    </>
  );
}
