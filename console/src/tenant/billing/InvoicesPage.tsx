// The organisation's invoices.
import { InvoiceTable } from "../../billing/InvoiceTable";
import { Panel } from "../../display/Panel";
import { Page } from "../../shell/Page";

export default function InvoicesPage() {
  return (
    <Page title="Invoices" description="Each line opens down to the events that it sums.">
      <Panel flush>
        <InvoiceTable />
      </Panel>
    </Page>
  );
}
