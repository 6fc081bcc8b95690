// One supplier.
import { Alert } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Ban, Clock } from "lucide-react";
import { useParams } from "wouter";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Mono } from "../../display/Copy";
import { Columns, Facts, Panel, Stat, Stats } from "../../display/Panel";
import { formatMoney } from "../../format/money";
import { formatDate } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { Allowed } from "../controls/Allowed";
import { LoadedPage } from "../controls/LoadedPage";
import { CHANGE } from "../controls/looks";
import { PercentInput } from "../controls/PercentInput";
import { percentage } from "../controls/rules";
import { CustomerLink } from "../links";
import { PayoutTable } from "./PayoutTable";
import { StandingActions, SupplierBadge } from "./Standing";
import { SuppliedNodes } from "./SuppliedNodes";
import { changeSupplier, type Supplier } from "./supplier";

interface Props {
  supplier: Supplier;
}

function Balances({ supplier: { held, payable, paid } }: Props) {
  const { currency } = useStorefront();
  return (
    <Stats>
      <Stat label="Held" value={formatMoney(held, currency)} note="Still in the hold period" />
      <Stat
        label="Payable"
        value={formatMoney(payable, currency)}
        note="In the next run, if it reaches the minimum"
      />
      <Stat label="Paid out" value={formatMoney(paid, currency)} note="Since they joined" />
    </Stats>
  );
}

function ChangeTakeRate({ supplier }: Props) {
  return (
    <FormButton
      {...CHANGE}
      label="Change take rate"
      title={`Take rate of ${supplier.name}`}
      form={{
        initialValues: { take_rate: supplier.take_rate },
        validate: { take_rate: percentage },
        submit: ({ take_rate }) => changeSupplier(supplier, { take_rate: take_rate.trim() }),
      }}
      done={() => "The take rate was changed."}
    >
      {(form) => (
        <PercentInput
          label="Take rate"
          description="Your part of each charge, for leases that are ordered from now on."
          data-autofocus
          {...form.getInputProps("take_rate")}
        />
      )}
    </FormButton>
  );
}

function Terms({ supplier, supplier: { take_rate, payee } }: Props) {
  return (
    <Panel
      title="Terms"
      actions={
        <Allowed to="manage_money">
          <ChangeTakeRate supplier={supplier} />
        </Allowed>
      }
    >
      <Facts
        facts={{
          "Take rate": `${take_rate}%`,
          Payee: payee.name,
          Account: <Mono>{payee.account}</Mono>,
          "Bank code": payee.bank_code && <Mono>{payee.bank_code}</Mono>,
        }}
      />
    </Panel>
  );
}

function heading(supplier: Supplier) {
  return {
    title: supplier.name,
    badges: <SupplierBadge supplier={supplier} />,
    description: (
      <>
        Applied {formatDate(supplier.created_at)} ·{" "}
        <CustomerLink inline id={supplier.org} name="Their customer account" />
      </>
    ),
    actions: (
      <Allowed to="manage_money">
        <StandingActions supplier={supplier} />
      </Allowed>
    ),
  };
}

export default function SupplierPage() {
  const { id: org } = useParams<{ id: string }>();
  const query = useQuery({
    queryKey: ["supplier", org],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/suppliers/{org}", { params: { path: { org } } })),
  });
  return (
    <LoadedPage
      query={query}
      title="Supplier"
      back={{ href: "/suppliers", label: "Suppliers" }}
      heading={heading}
    >
      {(supplier) => (
        <>
          {supplier.state === "pending" && (
            <Alert role="status" color="yellow" icon={<Clock size={18} />}>
              They have applied, and cannot add nodes until you approve them.
            </Alert>
          )}
          {supplier.state === "suspended" && (
            <Alert
              role="status"
              color="red"
              icon={<Ban size={18} />}
              title="Their listings are withdrawn, and their payouts are held back"
            >
              {supplier.reason}
            </Alert>
          )}
          <Balances supplier={supplier} />
          <Panel flush title="Nodes">
            <SuppliedNodes org={supplier.org} />
          </Panel>
          <Columns aside={<Terms supplier={supplier} />}>
            <Panel flush title="Statements">
              <PayoutTable org={supplier.org} />
            </Panel>
          </Columns>
        </>
      )}
    </LoadedPage>
  );
}
