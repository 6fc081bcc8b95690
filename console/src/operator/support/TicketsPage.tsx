// Every customer's tickets.
import { NativeSelect } from "@mantine/core";
import { LifeBuoy } from "lucide-react";
import { Panel } from "../../display/Panel";
import { useFilters } from "../../forms/filters";
import { Page } from "../../shell/Page";
import { TicketTable } from "../../support/TicketTable";
import { CustomerFilter } from "../customers/CustomerPicker";

const CHOICES = [
  { value: "unresolved", label: "Unresolved" },
  { value: "all", label: "All tickets" },
];

export default function TicketsPage() {
  const [{ state, org }, setFilters] = useFilters({ state: "unresolved", org: "" });
  const unresolved = state !== "all";
  return (
    <Page title="Tickets" description="What customers have asked, and when each answer is due.">
      <Panel
        flush
        filters={
          <>
            <CustomerFilter value={org} onChange={(org) => setFilters({ org })} />
            <NativeSelect
              aria-label="State"
              data={CHOICES}
              value={state}
              onChange={(event) => setFilters({ state: event.target.value })}
            />
          </>
        }
      >
        <TicketTable
          filter={{ unresolved, org: org || undefined }}
          empty={{
            icon: LifeBuoy,
            title: unresolved ? "No unresolved tickets" : "No tickets yet",
            text: "Customers open them from their console.",
          }}
        />
      </Panel>
    </Page>
  );
}
