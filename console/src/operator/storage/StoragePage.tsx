// What customers store, what it costs them, and what has been wiped.
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { BucketTable } from "../../storage/BucketTable";
import { ClassCards } from "../../storage/ClassCards";
import { VolumeTable } from "../../storage/VolumeTable";
import { WipeTable } from "../../storage/WipeTable";
import { ByCustomer } from "../customers/ByCustomer";
import { FailedWipes } from "./FailedWipes";
import { ServicePrices } from "./ServicePrices";

export default function StoragePage() {
  return (
    <Page
      title="Storage"
      description="What customers keep apart from their leases, and what has been wiped."
    >
      <FailedWipes />
      <Sections
        sections={[
          { id: "volumes", label: "Volumes", content: <ByCustomer table={VolumeTable} /> },
          { id: "buckets", label: "Buckets", content: <ByCustomer table={BucketTable} /> },
          { id: "prices", label: "Prices", content: <ServicePrices /> },
          { id: "classes", label: "Classes", content: <ClassCards /> },
          { id: "wipes", label: "Wipe receipts", content: <ByCustomer table={WipeTable} /> },
        ]}
      />
    </Page>
  );
}
