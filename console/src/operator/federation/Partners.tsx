// The operators who buy this cloud's spare GPUs.
import { Checkbox } from "@mantine/core";
import { Handshake, Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Mono } from "../../display/Copy";
import { TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { formatPrice } from "../../format/money";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { positiveAmount } from "../../forms/rules";
import { Allowed } from "../controls/Allowed";
import { CHANGE } from "../controls/looks";
import { CustomerLink } from "../links";
import { NewPartner } from "./NewPartner";
import { SaleBadge } from "./SaleBadge";

type Partner = Operator<"Partner">;

function ChangePartner({ partner: { org, name, floor, on_sale } }: { partner: Partner }) {
  return (
    <FormButton
      {...CHANGE}
      {...ROW_BUTTON}
      aria-label={`Change ${name}`}
      title={`Change ${name}`}
      form={{
        initialValues: { floor, on_sale },
        validate: { floor: positiveAmount },
        submit: ({ floor, on_sale }) =>
          call(
            operatorApi.PATCH("/operator/v1/partners/{org}", {
              params: { path: { org } },
              body: { floor: floor.trim(), on_sale },
            }),
          ),
      }}
      done={() => `${name} was changed.`}
    >
      {(form) => (
        <>
          <MoneyInput
            label="Floor"
            description="What it pays for a GPU-hour. Its live leases keep their price."
            data-autofocus
            {...form.getInputProps("floor")}
          />
          <Checkbox
            label="It may order spare GPUs"
            {...form.getInputProps("on_sale", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}

export function Partners() {
  const { currency } = useStorefront();
  const mayChange = useCan()("manage_money");
  return (
    <Panel
      flush
      title="Partners"
      description="Other operators, who buy your spare GPUs to sell to their own customers."
      actions={
        <Allowed to="administer_cloud">
          <DialogButton label="Add partner" title="Add a partner" leftSection={<Plus size={16} />}>
            {(close) => <NewPartner close={close} />}
          </DialogButton>
        </Allowed>
      }
    >
      <PagedTable<Partner>
        label="Partners"
        queryKey={["partners"]}
        load={(query) => call(operatorApi.GET("/operator/v1/partners", { params: { query } }))}
        rowKey={({ org }) => org}
        empty={{
          icon: Handshake,
          title: "No partners",
          text: "Add one to get a key, with which another operator can order what you have spare.",
        }}
        columns={[
          {
            header: "Partner",
            cell: ({ org, name }) => (
              <TwoLines>
                <CustomerLink id={org} name={name} />
              </TwoLines>
            ),
          },
          { header: "State", cell: ({ on_sale }) => <SaleBadge onSale={on_sale} /> },
          { header: "Offer", cell: ({ offer }) => <Mono>{offer}</Mono> },
          { header: "Region", cell: ({ region }) => region },
          {
            header: "Floor per GPU-hour",
            kind: "number",
            cell: ({ floor }) => formatPrice(floor, currency),
          },
          actionsColumn(mayChange && ((partner: Partner) => <ChangePartner partner={partner} />)),
        ]}
      />
    </Panel>
  );
}
