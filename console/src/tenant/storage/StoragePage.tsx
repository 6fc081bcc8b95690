// What the organisation keeps apart from its leases, and the receipts for what it has given back.
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { ClassCards } from "../../storage/ClassCards";
import { WipeTable } from "../../storage/WipeTable";
import { Buckets } from "./Buckets";
import { OrphanedBackups } from "./OrphanedBackups";
import { Volumes } from "./Volumes";

export default function StoragePage() {
  return (
    <Page
      title="Storage"
      description="A lease’s own disk goes with it. What is here stays until you delete it."
    >
      <Sections
        sections={[
          {
            id: "volumes",
            label: "Volumes",
            content: (
              <>
                <Volumes />
                <OrphanedBackups />
              </>
            ),
          },
          { id: "buckets", label: "Buckets", content: <Buckets /> },
          { id: "classes", label: "Classes and prices", content: <ClassCards /> },
          {
            id: "wipes",
            label: "Wipe receipts",
            content: (
              <Panel flush>
                <WipeTable />
              </Panel>
            ),
          },
        ]}
      />
    </Page>
  );
}
