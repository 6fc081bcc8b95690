// The organisation's invoices and credit notes, and the exports for its accountant.
import { Group, Stack, Text } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { Download } from "lucide-react";
import { CreditNoteTable } from "../../billing/CreditNoteTable";
import { InvoiceTable } from "../../billing/InvoiceTable";
import { PeriodFields } from "../../billing/PeriodFields";
import { namedPeriods, queryFor } from "../../billing/periods";
import { DownloadButton } from "../../display/DownloadButton";
import { Panel } from "../../display/Panel";
import { useNow } from "../../display/When";
import { DialogButton } from "../../forms/DialogButton";
import { Page } from "../../shell/Page";

const EXPORTS = { invoices: "Invoice register", ledger: "Ledger" };

function Exports() {
  const [period, change] = useSetState(namedPeriods(useNow())["This year"]);
  const query = queryFor(period);
  return (
    <Stack>
      <Text>
        The register has a row for each invoice and credit note. The ledger has the postings to your
        account, with each day’s usage summed. Days are in UTC.
      </Text>
      <Group gap="sm">
        <PeriodFields period={period} change={change} />
      </Group>
      {query ? (
        <Group gap="xs">
          {Object.entries(EXPORTS).map(([file, label]) => (
            <DownloadButton
              key={file}
              name={`${file}-${period.first}-to-${period.last}.csv`}
              path={`/v1/${file}.csv`}
              query={query}
            >
              {label}
            </DownloadButton>
          ))}
        </Group>
      ) : (
        <Text role="alert" c="red">
          Choose two dates, the earlier one first.
        </Text>
      )}
    </Stack>
  );
}

export default function InvoicesPage() {
  return (
    <Page
      title="Invoices"
      description="Each line opens down to the events that it sums."
      actions={
        <DialogButton
          variant="default"
          leftSection={<Download size={16} />}
          label="Export CSV"
          title="Export CSV"
          dialogSize="lg"
        >
          {() => <Exports />}
        </DialogButton>
      }
    >
      <Panel flush>
        <InvoiceTable />
      </Panel>
      <Panel flush title="Credit notes">
        <CreditNoteTable />
      </Panel>
    </Page>
  );
}
