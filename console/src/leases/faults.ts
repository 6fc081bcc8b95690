// The words for why a lease had an outage, and for what is done with it after a fault.
import type { Tenant } from "../api/clients";

export type OutageCause = Tenant<"Outage">["cause"];
export type OnFault = Tenant<"LeaseCare">["on_fault"];

export const CAUSE_NAMES: Record<OutageCause, string> = {
  gpu_fault: "GPU fault",
  node_fault: "Node fault",
  network: "Network down",
  node_silent: "Node not reporting",
  reboot: "Reboot for a repair",
  member: "Another member down",
  no_evidence: "No proof of service",
  own_container: "Own container down",
  requested: "Asked for",
  upgrade: "Planned upgrade",
};

export const ON_FAULT: Record<OnFault, { label: string; meaning: string }> = {
  wait: {
    label: "Wait for the repair",
    meaning: "It keeps its disk, and is not billed while it is down.",
  },
  replace: {
    label: "Start again on other GPUs",
    meaning: "If its node has none free, it moves to another node and its disk is wiped.",
  },
};

export const ON_FAULT_OPTIONS = Object.entries(ON_FAULT).map(([value, { label }]) => ({
  value,
  label,
}));
