// Where a lease's node lies in the fabric, and how its GPUs reach each other.
import { Stack, Text } from "@mantine/core";
import type { Tenant } from "../api/clients";
import { Facts, Panel } from "../display/Panel";
import { isEnding, type Lease } from "./lease";
import classes from "./Topology.module.css";

const PCIE_LINKS: Record<string, string> = {
  PIX: "one PCIe bridge",
  PXB: "several PCIe bridges",
  PHB: "a PCIe host bridge",
  NODE: "host bridges within a NUMA node",
  SYS: "the link between NUMA nodes",
};

function meaningOf(link: string): string | undefined {
  const bonded = /^NV(\d+)$/.exec(link)?.[1];
  return bonded ? `NVLink × ${bonded}` : PCIE_LINKS[link];
}

function Links({ links, numa_nodes }: Tenant<"Topology">) {
  const kinds = [...new Set(links.flat())].filter(meaningOf);
  return (
    <div>
      <div className={classes.scroller} role="region" aria-label="GPU links table" tabIndex={0}>
        <table className={classes.links} aria-label="GPU links">
          <thead>
            <tr>
              <th scope="col">From</th>
              {links.map((_, gpu) => (
                <th key={gpu} scope="col">
                  GPU {gpu}
                </th>
              ))}
              <th scope="col">NUMA node</th>
            </tr>
          </thead>
          <tbody>
            {links.map((row, from) => (
              <tr key={from}>
                <th scope="row">GPU {from}</th>
                {row.map((link, to) => (
                  <td key={to} data-nvlink={link.startsWith("NV")}>
                    {from === to ? "–" : link}
                  </td>
                ))}
                <td>{numaOf(numa_nodes[from]) ?? "Unknown"}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Text size="xs" c="dimmed" mt={8}>
        {kinds.map((link) => `${link}: ${meaningOf(link)}`).join(" · ")}
      </Text>
    </div>
  );
}

/** The kernel gives -1 where it does not know. */
function numaOf(node = -1): number | null {
  return node < 0 ? null : node;
}

/** Nothing, while the lease has no node. */
export function Topology({ lease }: { lease: Lease }) {
  const { topology } = lease;
  if (!topology || isEnding(lease)) return null;
  const { region, block, switches, nvlink_domain } = topology.location;
  // A BMC does not say how GPUs are linked.
  const hasLinks = topology.links.length > 1 && lease.product !== "metal";
  return (
    <Panel title="Topology" description={lease.nodes > 1 && `Of the node of rank ${lease.rank}.`}>
      <Stack>
        <Facts
          facts={{
            Region: region,
            "Fabric block": block,
            "Switch path": switches.join(" → "),
            "NVLink domain": nvlink_domain,
            "NUMA node": !hasLinks && numaOf(topology.numa_nodes[0]),
          }}
        />
        {hasLinks && <Links {...topology} />}
      </Stack>
    </Panel>
  );
}
