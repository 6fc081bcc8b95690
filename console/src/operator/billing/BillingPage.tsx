// The money side of the business, across all customers.
import { CreditNoteTable } from "../../billing/CreditNoteTable";
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { Closes } from "./Closes";
import { Exports } from "./Exports";
import { Payments } from "./Payments";
import { Receivables } from "./Receivables";
import { Seller } from "./Seller";
import { TaxRates } from "./TaxRates";

export default function BillingPage() {
  return (
    <Page title="Billing" description="What customers owe and have paid, and your books.">
      <Sections
        sections={[
          { id: "receivables", label: "Receivables", content: <Receivables /> },
          { id: "payments", label: "Payments", content: <Payments /> },
          {
            id: "credit-notes",
            label: "Credit notes",
            content: (
              <Panel
                flush
                title="Credit notes"
                description="Issue one from the invoice that it corrects."
              >
                <CreditNoteTable pageSize={25} />
              </Panel>
            ),
          },
          {
            id: "books",
            label: "Closes and exports",
            content: (
              <>
                <Exports />
                <Closes />
              </>
            ),
          },
          {
            id: "settings",
            label: "Seller and tax",
            content: (
              <>
                <Seller />
                <TaxRates />
              </>
            ),
          },
        ]}
      />
    </Page>
  );
}
