// A lease's fixed term, and prolonging it for the customer.
import { NativeSelect, Switch, Text } from "@mantine/core";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { costOfTerm, extrasPerHour } from "../../billing/costs";
import { isFixedTerm, TERM_NAMES } from "../../billing/terms";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { times } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { FormButton } from "../../forms/FormButton";
import { useAction } from "../../forms/useAction";
import { isEnding, type Lease } from "../../leases/lease";
import { RentalFacts } from "../../leases/RentalFacts";
import { PANEL_BUTTON } from "../controls/looks";

interface Props {
  lease: Lease;
  rental: Operator<"Rental">;
}

function Extend({ lease, rental: { extensions, periods, ends_at, ended } }: Props) {
  const now = useNow();
  const usual = extensions.find(({ term }) => term === periods.at(-1)?.term) ?? extensions[0];
  if (!usual || !ends_at) return null;
  const from = Math.max(now, Date.parse(ends_at));
  const rented = {
    gpus: lease.gpu_count * lease.nodes,
    extrasPerHour: times(extrasPerHour(lease.meters, lease.resources), lease.nodes),
  };
  const choices = extensions.map((price) => ({
    value: price.term,
    label: `${TERM_NAMES[price.term]}, for ${formatMoney(costOfTerm(price, rented, from), lease.currency)}`,
  }));
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Extend"
      title={`Extend ${lease.name}`}
      submitLabel="Extend"
      form={{
        initialValues: { term: usual.term },
        submit: (body) =>
          call(
            operatorApi.POST("/operator/v1/leases/{id}/extend", {
              params: { path: { id: lease.id } },
              body,
            }),
          ),
      }}
      done={() => `${lease.name} was extended.`}
    >
      {(form) => (
        <>
          <Text>
            The cost, with any tax, is held from the credit of {lease.organisation}.
            {ended && " Its term has ended, so this also starts it again."}
          </Text>
          <NativeSelect
            label="Extend by"
            description="At today’s prices, before tax."
            data={choices}
            data-autofocus
            {...form.getInputProps("term")}
          />
        </>
      )}
    </FormButton>
  );
}

function Renewal({ lease: { id }, rental }: Props) {
  const change = useAction(
    (auto_renew: boolean) =>
      call(
        operatorApi.PUT("/operator/v1/leases/{id}/renewal", {
          params: { path: { id } },
          body: { auto_renew },
        }),
      ),
    rental.auto_renew ? "It will not renew." : "It will renew automatically.",
  );
  return (
    <Switch
      mt="md"
      label="Renew automatically"
      checked={rental.auto_renew}
      onChange={({ target }) => change.run(target.checked)}
    />
  );
}

export function Rental({ lease, lease: { rental } }: { lease: Lease }) {
  const mayChange = useCan()("manage_money") && !isEnding(lease) && !lease.member_of;
  if (!rental) return null;
  return (
    <Panel
      title={lease.term === "reserved" ? "Reservation" : "Term"}
      actions={mayChange && <Extend {...{ lease, rental }} />}
    >
      <RentalFacts lease={lease} />
      {mayChange && !rental.ended && isFixedTerm(lease.term) && <Renewal {...{ lease, rental }} />}
    </Panel>
  );
}
