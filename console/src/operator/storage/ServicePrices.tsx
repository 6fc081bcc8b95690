// The prices of storage and public addresses.
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import {
  SERVICE_NAMES,
  usePriceOf,
  useServicePrices,
  type ServicePrice,
} from "../../billing/services";
import { DataTable, TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount } from "../../forms/rules";

function ChangePrice({ current }: { current: ServicePrice }) {
  const name = SERVICE_NAMES[current.service].toLowerCase();
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Change"
      aria-label={`Change the price of ${name}`}
      title={`The price of ${name}`}
      submitLabel="Save"
      done={() => "Price saved."}
      form={{
        initialValues: { price: current.price },
        validate: { price: amount },
        submit: ({ price }) =>
          call(
            operatorApi.PUT("/operator/v1/service-prices", {
              body: { ...current, price: price.trim() },
            }),
          ),
      }}
    >
      {(form) => (
        <MoneyInput
          data-autofocus
          label={`Price per ${current.unit}`}
          description="Before tax. 0 makes it free."
          {...form.getInputProps("price")}
        />
      )}
    </FormButton>
  );
}

export function ServicePrices() {
  const mayChange = useCan()("manage_money");
  const priceOf = usePriceOf();
  return (
    <Panel
      flush
      title="Prices"
      description="A lease’s own disk and its egress are priced by its offer."
    >
      <Loaded query={useServicePrices()} rows={6}>
        {(prices) => (
          <DataTable
            label="Prices"
            rows={prices}
            rowKey={({ service }) => service}
            empty={{ title: "No prices" }}
            columns={[
              {
                header: "Service",
                cell: ({ service }) => <TwoLines>{SERVICE_NAMES[service]}</TwoLines>,
              },
              { header: "Price", cell: ({ service }) => priceOf(service) },
              actionsColumn(
                mayChange && ((price: ServicePrice) => <ChangePrice current={price} />),
              ),
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
