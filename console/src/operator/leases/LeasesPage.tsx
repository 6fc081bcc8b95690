// The list of every customer's leases.
import { NativeSelect } from "@mantine/core";
import { Box, SearchX } from "lucide-react";
import { Panel } from "../../display/Panel";
import { humanise } from "../../format/quantity";
import { SearchFilter, useFilters } from "../../forms/filters";
import { LEASE_STATES } from "../../leases/lease";
import { LeaseTable } from "../../leases/LeaseTable";
import { Page } from "../../shell/Page";
import { CustomerFilter } from "../customers/CustomerPicker";

const CHOICES = [
  { value: "live", label: "Live leases" },
  { value: "all", label: "All leases" },
  { group: "By state", items: LEASE_STATES.map((value) => ({ value, label: humanise(value) })) },
];

export default function LeasesPage() {
  const [{ search, state, org }, setFilters] = useFilters({ search: "", state: "live", org: "" });
  const filter = {
    search: search || undefined,
    org: org || undefined,
    live: state === "live",
    state: LEASE_STATES.find((known) => known === state),
  };
  const narrowed = search || org || filter.state;
  return (
    <Page
      title="Leases"
      description="What customers have ordered. Their audit logs show when staff look."
    >
      <Panel
        flush
        filters={
          <>
            <SearchFilter
              label="Search leases"
              placeholder="Name or id"
              value={search}
              onChange={(search) => setFilters({ search })}
            />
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
        <LeaseTable
          filter={filter}
          empty={
            narrowed
              ? { icon: SearchX, title: "No leases match" }
              : {
                  icon: Box,
                  title: filter.live ? "No live leases" : "No leases yet",
                  text: "A lease appears here when a customer launches a pod.",
                }
          }
        />
      </Panel>
    </Page>
  );
}
