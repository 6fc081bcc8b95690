// Facts that follow from a repair's fields, and the words for them.
import type { Operator } from "../../api/clients";

export type Repair = Operator<"Repair">;
export type Remedy = Operator<"RepairFault">["action"];

/** In the order that a repair passes through them. */
export const STATES: Record<Repair["state"], { label: string; colour: string }> = {
  cordoned: { label: "Cordoned", colour: "yellow" },
  resetting: { label: "Resetting", colour: "blue" },
  upgrading: { label: "Upgrading", colour: "blue" },
  rebooting: { label: "Rebooting", colour: "blue" },
  validating: { label: "Validating", colour: "blue" },
  inspection: { label: "Inspection", colour: "red" },
  rma: { label: "RMA", colour: "red" },
  closed: { label: "Closed", colour: "gray" },
};

export const REASON_NAMES: Record<Repair["reason"], string> = {
  fault: "Fault",
  requested: "Asked for",
  new_card: "New card",
  routine: "Routine test",
  drift: "Off its baseline",
  upgrade: "Upgrade",
};

export const REMEDY_NAMES: Record<Remedy, string> = {
  none: "Validate only",
  restart_app: "Restart the program",
  reset_gpu: "Reset the GPU",
  reboot_node: "Reboot the node",
  inspect: "Inspect by hand",
};

const PART_NAMES: Record<Repair["component"], string> = {
  gpu: "GPU",
  nvswitch: "NVSwitch",
  driver: "Driver",
  node: "Node",
  link: "Link",
  drive: "Drive",
  service: "Service",
  bmc: "BMC",
  server: "Server",
};

/** `GPU of node-3`, `Link ib0 of node-3`, `Node node-3`. A UUID is too long for a name. */
export function titleOf({ component, device, node_name }: Repair): string {
  if (component === "node" || component === "server")
    return `${PART_NAMES[component]} ${node_name}`;
  const named = component !== "gpu" && device ? ` ${device}` : "";
  return `${PART_NAMES[component]}${named} of ${node_name}`;
}

/** Whether its node is down, or about to be, so that nothing can be asked of it. */
export function takesTheNodeDown({ state }: Repair): boolean {
  return state === "upgrading" || state === "rebooting";
}

export function needsAPerson({ state }: Repair): boolean {
  return state === "inspection" || state === "rma";
}

/** Whether it can be validated. A link, a drive or a service is well when its node says so. */
export function bearsOnGpus({ component }: Repair): boolean {
  return ["gpu", "nvswitch", "driver", "node"].includes(component);
}

/** The list of every repair that a card has had. */
export function historyPath(card: string): string {
  return `/repairs?${new URLSearchParams({ show: "all", gpu: card })}`;
}
