// What a lease has besides its GPUs and its disk: a private network, a public address and volumes.
import type { ReactNode } from "react";
import { isOperatorConsole, type Tenant } from "../api/clients";
import { Mono } from "../display/Copy";
import { Facts, Panel } from "../display/Panel";
import { TextLink } from "../display/TextLink";
import { formatBytes, formatNumber } from "../format/quantity";
import { isEnding, type Lease } from "./lease";

function Mount({ mount: { volume, name, path, read_only } }: { mount: Tenant<"Mount"> }) {
  return (
    <div>
      {isOperatorConsole ? (
        name
      ) : (
        <TextLink inline href={`/volumes/${volume}`}>
          {name}
        </TextLink>
      )}{" "}
      at <Mono>{path}</Mono>
      {read_only && ", read-only"}
    </div>
  );
}

function describeLimit(mbit: number | null, way: string): string {
  return mbit === null ? "No limit" : `${formatNumber(mbit)} Mbit/s ${way}`;
}

/** A server has its own drives and address, and nothing of the operator's guards or meters them. */
function ServerNetwork({ lease }: { lease: Lease }) {
  const { port } = lease.fittings;
  if (isEnding(lease)) return null;
  return (
    <Panel title="Network">
      <Facts
        facts={{
          Address: lease.ssh && <Mono>{lease.ssh.host}</Mono>,
          Firewall: "None but its own: every port is open",
          "Private network": port?.name ?? "None",
          "Network address": port && <Mono>{port.address}</Mono>,
        }}
      />
    </Panel>
  );
}

export function Fittings({ lease, actions }: { lease: Lease; actions?: ReactNode }) {
  if (lease.product === "metal") return <ServerNetwork lease={lease} />;
  const { port, public_address, security_groups, volumes } = lease.fittings;
  const { internet_mbit, private_mbit } = lease.bandwidth;
  const live = !isEnding(lease);
  const guarded = live && (port || public_address);
  return (
    <Panel title="Storage and network" actions={actions}>
      <Facts
        facts={{
          Volumes:
            volumes.length > 0
              ? volumes.map((mount) => <Mount key={mount.volume} mount={mount} />)
              : live && "None",
          "Private network": port?.name ?? (live && "None"),
          "Network address": port && <Mono>{port.address}</Mono>,
          "DNS name": port && live && <Mono>{`${lease.name.toLowerCase()}.internal`}</Mono>,
          "Public address": public_address ? <Mono>{public_address}</Mono> : live && "None",
          "Security groups":
            security_groups.join(", ") ||
            (guarded && "None, so nothing comes in on its private network or its public address"),
          "Internet bandwidth": live && describeLimit(internet_mbit, "each way"),
          "Private bandwidth": live && port && describeLimit(private_mbit, "out"),
          Egress: formatBytes(lease.egress_bytes),
        }}
      />
    </Panel>
  );
}
