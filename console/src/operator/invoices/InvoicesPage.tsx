// Every customer's invoices.
import { InvoiceTable } from "../../billing/InvoiceTable";
import { Panel } from "../../display/Panel";
import { useFilters } from "../../forms/filters";
import { Page } from "../../shell/Page";
import { CustomerFilter } from "../customers/CustomerPicker";
import { IssueInvoice } from "./IssueInvoice";

export default function InvoicesPage() {
  const [{ org }, setFilters] = useFilters({ org: "" });
  return (
    <Page
      title="Invoices"
      description="Signed, and numbered without gaps. Each month’s close issues them."
      actions={<IssueInvoice />}
    >
      <Panel flush filters={<CustomerFilter value={org} onChange={(org) => setFilters({ org })} />}>
        <InvoiceTable org={org || undefined} />
      </Panel>
    </Page>
  );
}
