// The runs that pay suppliers, each with a file for the bank.
import { Text } from "@mantine/core";
import { Banknote } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TwoLines } from "../../display/DataTable";
import { DownloadButton } from "../../display/DownloadButton";
import { actionsColumn } from "../../display/owned";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { formatMoney } from "../../format/money";
import { formatNumber, plural } from "../../format/quantity";
import { formatTime } from "../../format/time";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { PANEL_BUTTON } from "../controls/looks";

type Run = Operator<"PayoutRun">;

function RunNow() {
  const { currency } = useStorefront();
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Run now"
      title="Run payouts now?"
      submitLabel="Run payouts"
      form={{
        initialValues: {},
        submit: () => call(operatorApi.POST("/operator/v1/payout-runs")),
      }}
      done={({ payouts, total }) =>
        `The run has ${plural(payouts, "payout")}, for ${formatMoney(total, currency)}.`
      }
    >
      {() => (
        <Text>
          Each approved supplier whose payable earnings reach the minimum gets a statement, which
          cannot be changed. No money moves until you give the run’s file to your bank.
        </Text>
      )}
    </FormButton>
  );
}

function BankFile({ run: { id, at } }: { run: Run }) {
  return (
    <DownloadButton
      {...ROW_BUTTON}
      aria-label={`Bank file of ${formatTime(at)}`}
      name={`${id}.csv`}
      path={`/operator/v1/payout-runs/${id}/bank.csv`}
    >
      Bank file
    </DownloadButton>
  );
}

export function PayoutRuns() {
  const { currency } = useStorefront();
  const mayPay = useCan()("manage_money");
  return (
    <Panel
      flush
      title="Payout runs"
      description="Give each run’s file to your bank, once."
      actions={mayPay && <RunNow />}
    >
      <PagedTable<Run>
        label="Payout runs"
        queryKey={["payout-runs"]}
        load={(page) =>
          call(
            operatorApi.GET("/operator/v1/payout-runs", {
              params: { query: { ...page, newest_first: true } },
            }),
          )
        }
        pageSize={10}
        rowKey={({ id }) => id}
        empty={{ icon: Banknote, title: "No payout runs yet" }}
        columns={[
          { header: "Run", cell: ({ at }) => <TwoLines>{formatTime(at)}</TwoLines> },
          { header: "Payouts", kind: "number", cell: ({ payouts }) => formatNumber(payouts) },
          { header: "Total", kind: "number", cell: ({ total }) => formatMoney(total, currency) },
          actionsColumn(mayPay && ((run: Run) => <BankFile run={run} />)),
        ]}
      />
    </Panel>
  );
}
