// A lease's fixed term, with the ways to extend and to renew it.
import { Stack, Switch, Text } from "@mantine/core";
import { CalendarPlus } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { costOfTerm, extrasPerHour } from "../../billing/costs";
import { isFixedTerm } from "../../billing/terms";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { times } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { formatTime } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { useAction } from "../../forms/useAction";
import { isEnding, type Lease } from "../../leases/lease";
import { RentalFacts } from "../../leases/RentalFacts";
import { TermChoices } from "../launch/TermChoices";
import { useMayRunIn } from "../organisation/access";
import { Resale } from "./Resale";

interface Props {
  lease: Lease;
  rental: Tenant<"Rental">;
}

function Extend({ lease, rental: { extensions, periods, ends_at, ended } }: Props) {
  const now = useNow();
  const suggested = extensions.find(({ term }) => term === periods.at(-1)?.term) ?? extensions[0];
  if (!suggested || !ends_at) return null;
  const from = ended ? now : Date.parse(ends_at);
  const rented = {
    gpus: lease.gpu_count * lease.nodes,
    extrasPerHour: times(extrasPerHour(lease.meters, lease.resources), lease.nodes),
  };
  return (
    <FormButton
      variant={ended ? "filled" : "default"}
      size="xs"
      leftSection={<CalendarPlus size={14} />}
      label="Extend"
      title={`Extend ${lease.name}`}
      dialogSize="lg"
      submitLabel="Extend"
      done={() => "The term is extended."}
      form={{
        initialValues: { term: suggested.term },
        submit: (body) =>
          call(
            tenantApi.POST("/v1/leases/{id}/extend", { params: { path: { id: lease.id } }, body }),
          ),
      }}
    >
      {(form) => {
        const price = extensions.find(({ term }) => term === form.values.term) ?? suggested;
        return (
          <>
            <TermChoices
              prices={extensions}
              rented={rented}
              from={from}
              currency={lease.currency}
              value={form.values.term}
              onChange={(term) => form.setFieldValue("term", term)}
            />
            <Text role="status" aria-label="Cost">
              <b>{formatMoney(costOfTerm(price, rented, from), lease.currency)}</b>, and any tax, is
              held from your credit.{" "}
              {ended
                ? "The lease starts again, if its server has the GPUs free."
                : `The new term begins on ${formatTime(from)}.`}
            </Text>
          </>
        );
      }}
    </FormButton>
  );
}

function Renewal({ lease: { id }, rental }: Props) {
  const renew = useAction(
    (auto_renew: boolean) =>
      call(
        tenantApi.PUT("/v1/leases/{id}/renewal", {
          params: { path: { id } },
          body: { auto_renew },
        }),
      ),
    "Renewal saved.",
  );
  return (
    <Switch
      label="Renew automatically"
      description="The same term, at the price of the day, if your credit covers it."
      checked={rental.auto_renew}
      onChange={({ target }) => renew.run(target.checked)}
    />
  );
}

export function TermPanel({ lease }: { lease: Lease }) {
  const mayChange = useMayRunIn()(lease.project) && !isEnding(lease) && !lease.member_of;
  const { rental } = lease;
  if (!rental) return null;
  return (
    <Panel
      title={lease.term === "reserved" ? "Reservation" : "Term"}
      actions={mayChange && <Extend lease={lease} rental={rental} />}
    >
      <Stack>
        <RentalFacts lease={lease} />
        {mayChange && !rental.ended && isFixedTerm(lease.term) && (
          <Renewal lease={lease} rental={rental} />
        )}
        <Resale lease={lease} rental={rental} mayChange={mayChange} />
      </Stack>
    </Panel>
  );
}
