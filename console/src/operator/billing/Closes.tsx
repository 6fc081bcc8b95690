// The monthly closes, which issue each customer's invoice.
import { NativeSelect, Text } from "@mantine/core";
import { CalendarCheck } from "lucide-react";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { formatMoney } from "../../format/money";
import { formatNumber, plural } from "../../format/quantity";
import { formatMonth, formatTime } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { Allowed } from "../controls/Allowed";
import { PANEL_BUTTON } from "../controls/looks";
import { startOfMonth } from "../controls/months";

function CloseMonth() {
  const today = new Date(useNow());
  const monthOf = (ago: number) => startOfMonth(today, ago).slice(0, 7);
  const months = Array.from({ length: 12 }, (_, index) => monthOf(index + 1));
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Close month"
      title="Close a month"
      submitLabel="Close month"
      form={{
        initialValues: { period: monthOf(1) },
        submit: (body) => call(operatorApi.POST("/operator/v1/closes", { body })),
      }}
      done={({ period, invoices }) =>
        `${formatMonth(period)} is closed, with ${plural(invoices, "invoice")}.`
      }
    >
      {(form) => (
        <>
          <Text>
            Each customer with charges up to that month’s end is sent one invoice, which cannot be
            changed. Closing a month again issues no second one.
          </Text>
          <NativeSelect
            label="Month"
            data={months.map((value) => ({ value, label: formatMonth(value) }))}
            data-autofocus
            {...form.getInputProps("period")}
          />
        </>
      )}
    </FormButton>
  );
}

export function Closes() {
  const { currency } = useStorefront();
  return (
    <Panel
      flush
      title="Monthly closes"
      description="Unless it is set not to, the server closes each UTC month soon after it ends."
      actions={
        <Allowed to="manage_money">
          <CloseMonth />
        </Allowed>
      }
    >
      <PagedTable
        label="Monthly closes"
        queryKey={["closes"]}
        load={(page) =>
          call(
            operatorApi.GET("/operator/v1/closes", {
              params: { query: { ...page, newest_first: true } },
            }),
          )
        }
        rowKey={({ period }) => period}
        empty={{ icon: CalendarCheck, title: "No month has been closed yet" }}
        columns={[
          { header: "Month", cell: ({ period }) => <TwoLines>{formatMonth(period)}</TwoLines> },
          { header: "Closed", cell: ({ closed_at }) => formatTime(closed_at) },
          { header: "Invoices", kind: "number", cell: ({ invoices }) => formatNumber(invoices) },
          { header: "Total", kind: "number", cell: ({ total }) => formatMoney(total, currency) },
        ]}
      />
    </Panel>
  );
}
