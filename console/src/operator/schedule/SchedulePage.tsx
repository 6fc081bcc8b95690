// What is promised, what is waiting, and what is kept back.
import { CalendarView } from "../../calendar/CalendarView";
import { Sections } from "../../display/Sections";
import { Page } from "../../shell/Page";
import { AtRisk } from "./AtRisk";
import { Demand } from "./Demand";
import { Maintenance } from "./Maintenance";
import { Pools } from "./Pools";
import { Queue } from "./Queue";

export default function SchedulePage() {
  return (
    <Page title="Schedule" description="What is promised, what is waiting, and what is kept back.">
      <AtRisk />
      <Sections
        sections={[
          { id: "calendar", label: "Calendar", content: <CalendarView side="operator" /> },
          { id: "queue", label: "Queue", content: <Queue /> },
          { id: "pools", label: "Pools", content: <Pools /> },
          { id: "maintenance", label: "Maintenance", content: <Maintenance /> },
          { id: "demand", label: "Demand", content: <Demand /> },
        ]}
      />
    </Page>
  );
}
