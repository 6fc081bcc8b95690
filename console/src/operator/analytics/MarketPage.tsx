// How the market is doing, by the week.
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { AcquisitionSpend } from "./AcquisitionSpend";
import { Analysis } from "./Analysis";

export default function MarketPage() {
  return (
    <Page title="Market" description="How the market is doing. Weeks begin on Monday, in UTC.">
      <Sections
        sections={[
          { id: "growth", label: "Growth", content: <Analysis page="growth" /> },
          { id: "revenue", label: "Revenue", content: <Analysis page="revenue" /> },
          { id: "health", label: "Health", content: <Analysis page="health" /> },
          { id: "retention", label: "Retention", content: <Analysis page="retention" /> },
          {
            id: "economics",
            label: "Unit economics",
            content: (
              <>
                <Analysis page="economics" />
                <AcquisitionSpend />
              </>
            ),
          },
        ]}
      />
    </Page>
  );
}
