// The organisation's leases, with filters.
import { NativeSelect } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { Boxes, SearchX } from "lucide-react";
import { Panel } from "../../display/Panel";
import { humanise } from "../../format/quantity";
import { SearchInput } from "../../forms/SearchInput";
import { LEASE_STATES } from "../../leases/lease";
import { LeaseTable, type LeaseFilter } from "../../leases/LeaseTable";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { LaunchButton } from "../launch/LaunchButton";

const STATES = [
  { value: "", label: "Any state" },
  { value: "live", label: "Not ended or failed" },
  ...LEASE_STATES.map((state) => ({ value: state, label: humanise(state) })),
];

export default function LeasesPage() {
  const { options } = useProjects();
  const [filter, change] = useSetState<LeaseFilter>({});
  return (
    <Page title="Leases" description="Your pods, past and present." actions={<LaunchButton />}>
      <Panel
        flush
        filters={
          <>
            <SearchInput
              aria-label="Search leases"
              placeholder="Name or id"
              onSearch={(search) => change({ search })}
            />
            <NativeSelect
              aria-label="State"
              data={STATES}
              onChange={({ target: { value } }) =>
                change({ live: value === "live", state: LEASE_STATES.find((s) => s === value) })
              }
            />
            {options.length > 1 && (
              <NativeSelect
                aria-label="Project"
                data={[{ value: "", label: "Any project" }, ...options]}
                onChange={({ target }) => change({ project: target.value || undefined })}
              />
            )}
          </>
        }
      >
        <LeaseTable
          filter={filter}
          empty={
            Object.values(filter).some(Boolean)
              ? { icon: SearchX, title: "No lease matches these filters" }
              : { icon: Boxes, title: "No leases yet", text: "Pods that you launch appear here." }
          }
        />
      </Panel>
    </Page>
  );
}
