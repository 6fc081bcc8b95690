// The repairs, open and closed, and the baselines that nodes are held to.
import { SegmentedControl } from "@mantine/core";
import { CircleCheck, SearchX, Wrench } from "lucide-react";
import { Panel } from "../../display/Panel";
import { Sections } from "../../display/Sections";
import { SearchFilter, useFilters } from "../../forms/filters";
import { Page } from "../../shell/Page";
import { Baselines } from "./Baselines";
import { BreakerButton, HaltNotice } from "./Breaker";
import { RepairTable } from "./RepairTable";

const SHOWN = [
  { value: "open", label: "Open" },
  { value: "all", label: "Open and closed" },
];

function Repairs() {
  const [{ show, node, gpu }, setFilters] = useFilters({ show: "open", node: "", gpu: "" });
  const open = show !== "all";
  return (
    <Panel
      flush
      filters={
        <>
          <SegmentedControl
            aria-label="Repairs to show"
            miw="fit-content"
            data={SHOWN}
            value={open ? "open" : "all"}
            onChange={(show) => setFilters({ show })}
          />
          <SearchFilter
            label="Node"
            placeholder="A node’s whole name or id"
            value={node}
            onChange={(node) => setFilters({ node })}
          />
          <SearchFilter
            label="Card"
            placeholder="A card’s serial or UUID"
            value={gpu}
            onChange={(gpu) => setFilters({ gpu })}
          />
        </>
      }
    >
      <RepairTable
        filter={{ open, node: node || undefined, gpu: gpu || undefined }}
        empty={
          node || gpu
            ? { icon: SearchX, title: open ? "No open repairs match" : "No repairs match" }
            : open
              ? { icon: CircleCheck, color: "green", title: "No open repairs" }
              : { icon: Wrench, title: "No repairs yet" }
        }
      />
    </Panel>
  );
}

export default function RepairsPage() {
  return (
    <Page
      title="Repairs"
      description="A faulty part goes off sale, and comes back once it has passed validation."
      actions={<BreakerButton />}
    >
      <HaltNotice />
      <Sections
        sections={[
          { id: "repairs", label: "Repairs", content: <Repairs /> },
          { id: "baselines", label: "Baselines", content: <Baselines /> },
        ]}
      />
    </Page>
  );
}
