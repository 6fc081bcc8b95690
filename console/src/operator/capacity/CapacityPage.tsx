// What every hour of every GPU went to.
import { Alert } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Sections } from "../../display/Sections";
import { TextLink } from "../../display/TextLink";
import { formatUtcDate } from "../../format/time";
import { Page } from "../../shell/Page";
import { useFlaggedDays } from "../queries";
import { Accounts } from "./Accounts";
import { Inventory } from "./Inventory";
import { Reconciliations } from "./Reconciliations";

export default function CapacityPage() {
  const flagged = useFlaggedDays();
  return (
    <Page title="Capacity" description="What every hour of every GPU went to.">
      {flagged.length > 0 && (
        <Alert role="status" color="yellow" icon={<TriangleAlert size={18} />}>
          Active and billed time differ on {flagged.map(formatUtcDate).join(", ")}.{" "}
          <TextLink inline href="/capacity?tab=reconciliation">
            See the reconciliation
          </TextLink>
          .
        </Alert>
      )}
      <Sections
        sections={[
          { id: "accounts", label: "Accounts", content: <Accounts /> },
          { id: "reconciliation", label: "Reconciliation", content: <Reconciliations /> },
          { id: "inventory", label: "Inventory", content: <Inventory /> },
        ]}
      />
    </Page>
  );
}
