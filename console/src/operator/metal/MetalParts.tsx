// What a metal node is made of, as its BMC says and as the installer found.
import { Text } from "@mantine/core";
import type { Operator } from "../../api/clients";
import { Mono } from "../../display/Copy";
import { Facts, Panel } from "../../display/Panel";
import { formatBytes } from "../../format/quantity";
import { Allowed } from "../controls/Allowed";
import type { MetalNode } from "./metal";
import { NamedValues } from "./NamedValues";
import { SetMetalBaseline } from "./SetMetalBaseline";

function lines(texts: string[], mono = false) {
  if (texts.length === 0) return "None";
  return texts.map((text, index) => <div key={index}>{mono ? <Mono>{text}</Mono> : text}</div>);
}

function describePart({ model, serial, bytes }: Operator<"SeenDrive">): string {
  return [model, bytes > 0 && formatBytes(bytes), serial && `serial ${serial}`]
    .filter(Boolean)
    .join(", ");
}

function describeWithHealth(part: Operator<"BmcPart">): string {
  return `${describePart(part)}${part.health && part.health !== "OK" ? `: ${part.health}` : ""}`;
}

export function Inventory({ node: { inventory } }: { node: MetalNode }) {
  return (
    <Panel
      title="Inventory"
      description="What its BMC said at enrolment."
      actions={
        inventory && (
          <Allowed to="administer_cloud">
            <SetMetalBaseline reading={inventory} />
          </Allowed>
        )
      }
    >
      {inventory ? (
        <Facts
          facts={{
            Server: `${inventory.vendor} ${inventory.model}`,
            RAM: inventory.memory_bytes > 0 && formatBytes(inventory.memory_bytes),
            GPUs: lines(inventory.gpus.map(describeWithHealth)),
            Drives: lines(inventory.drives.map(describeWithHealth)),
            "MAC addresses": lines(inventory.macs, true),
            "BMC accounts": inventory.accounts.join(", "),
            Firmware: <NamedValues values={inventory.firmware} noun="version" />,
            BIOS: <NamedValues values={inventory.bios} noun="setting" />,
          }}
        />
      ) : (
        <Text c="dimmed">Its BMC has not been read yet.</Text>
      )}
    </Panel>
  );
}

export function Hardware({ node: { hardware } }: { node: MetalNode }) {
  return (
    <Panel title="Hardware" description="What the installer found at the first erase.">
      {hardware ? (
        <Facts
          facts={{
            CPUs: hardware.cpus,
            RAM: formatBytes(hardware.memory_bytes),
            GPUs: lines(hardware.gpus, true),
            NVSwitches: lines(hardware.nvswitches, true),
            "Network adapters": lines(hardware.adapters, true),
            Drives: lines(hardware.drives.map(describePart)),
          }}
        />
      ) : (
        <Text c="dimmed">It has not been erased yet.</Text>
      )}
    </Panel>
  );
}
