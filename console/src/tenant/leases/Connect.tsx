// The ways into a running pod from outside the console: SSH and its ports.
import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useStorefront } from "../../brand/storefront";
import { CopyBlock, Mono } from "../../display/Copy";
import { Panel } from "../../display/Panel";
import type { Lease } from "../../leases/lease";
import { isAtSource } from "../../market/hosts";
import { useMayRunIn } from "../organisation/access";
import { PortLinks } from "./PortLinks";

function Way({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Stack gap={6}>
      <Text fw={500}>{label}</Text>
      {children}
    </Stack>
  );
}

export function Connect({ lease }: { lease: Lease }) {
  const hasLinks = useStorefront().has_port_links && !isAtSource(lease);
  const mayRun = useMayRunIn()(lease.project);
  if (!lease.ssh) return null;
  return (
    <Panel title="Connect">
      <Stack>
        <Way label="SSH">
          <CopyBlock what="ssh command" value={lease.ssh.command} />
          <Text component="details" size="xs" c="dimmed">
            <summary>Host key</summary>
            <Mono>{lease.ssh.host_key}</Mono>
          </Text>
        </Way>
        {mayRun && hasLinks && (
          <Way label="HTTP ports">
            <PortLinks lease={lease} />
          </Way>
        )}
        {!hasLinks && lease.http_ports.length > 0 && (
          <Way label="HTTP ports">
            <Text c="dimmed">
              This {isAtSource(lease) ? "host" : "cloud"} has no links to ports, so forward them
              over SSH.
            </Text>
            <CopyBlock
              what="forwarding command"
              value={[
                lease.ssh.command,
                ...lease.http_ports.map((port) => `-L ${port}:127.0.0.1:${port}`),
              ].join(" ")}
            />
          </Way>
        )}
        {lease.ports.map(({ port, host, host_port }) => (
          <Way key={port} label={`Public port ${port}`}>
            <CopyBlock
              what={`address of port ${port}`}
              value={`${host.includes(":") ? `[${host}]` : host}:${host_port}`}
            />
          </Way>
        ))}
      </Stack>
    </Panel>
  );
}
