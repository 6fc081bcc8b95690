// What was spent on winning customers, by the month.
import { NativeSelect } from "@mantine/core";
import { Megaphone } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { formatMoney } from "../../format/money";
import { formatMonth } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount } from "../../forms/rules";
import { PANEL_BUTTON } from "../controls/looks";
import { startOfMonth } from "../controls/months";

function RecordSpend() {
  const today = new Date(useNow());
  const monthOf = (ago: number) => startOfMonth(today, ago).slice(0, 7);
  const months = Array.from({ length: 14 }, (_, ago) => monthOf(ago));
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Record spend"
      title="Record acquisition spend"
      submitLabel="Save"
      form={{
        initialValues: { month: monthOf(0), amount: "" },
        validate: { amount },
        submit: ({ month, amount }) =>
          call(
            operatorApi.PUT("/operator/v1/market/acquisition-spend", {
              body: { month, amount: amount.trim() },
            }),
          ),
      }}
      done={() => "The spend was saved."}
    >
      {(form) => (
        <>
          <NativeSelect
            label="Month"
            data={months.map((value) => ({ value, label: formatMonth(value) }))}
            data-autofocus
            {...form.getInputProps("month")}
          />
          <MoneyInput
            label="Amount"
            description="It replaces what is recorded for that month. Enter 0 to remove it."
            {...form.getInputProps("amount")}
          />
        </>
      )}
    </FormButton>
  );
}

export function AcquisitionSpend() {
  const { currency } = useStorefront();
  return (
    <Panel
      flush
      title="Acquisition spend"
      description="What you spent on winning customers. The cost of a new one is worked out from it."
      actions={<RecordSpend />}
    >
      <PagedTable
        label="Acquisition spend"
        queryKey={["acquisition-spend"]}
        load={(page) =>
          call(
            operatorApi.GET("/operator/v1/market/acquisition-spend", {
              params: { query: { ...page, newest_first: true } },
            }),
          )
        }
        rowKey={({ month }) => month}
        empty={{ icon: Megaphone, title: "No spend is recorded" }}
        columns={[
          { header: "Month", cell: ({ month }) => <TwoLines>{formatMonth(month)}</TwoLines> },
          { header: "Amount", kind: "number", cell: ({ amount }) => formatMoney(amount, currency) },
        ]}
      />
    </Panel>
  );
}
