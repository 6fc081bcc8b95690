// The third parties who sell their own GPUs here, and what they are paid.
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { PayoutRuns } from "./PayoutRuns";
import { PayoutTable } from "./PayoutTable";
import { SuppliedNodes } from "./SuppliedNodes";
import { SupplierList } from "./SupplierList";

export default function SuppliersPage() {
  return (
    <Page title="Suppliers" description="The organisations that sell their own GPUs through you.">
      <Sections
        sections={[
          { id: "suppliers", label: "Suppliers", content: <SupplierList /> },
          {
            id: "nodes",
            label: "Nodes",
            content: (
              <Panel flush>
                <SuppliedNodes />
              </Panel>
            ),
          },
          {
            id: "payouts",
            label: "Payouts",
            content: (
              <>
                <PayoutRuns />
                <Panel flush title="Statements">
                  <PayoutTable />
                </Panel>
              </>
            ),
          },
        ]}
      />
    </Page>
  );
}
