// The words for a metal node's stage and use.
import type { Operator } from "../../api/clients";

export type MetalNode = Operator<"MetalNode">;

export const STAGES: Record<MetalNode["stage"], { label: string; color: string }> = {
  inspecting: { label: "Inspecting", color: "blue" },
  erasing: { label: "Erasing", color: "yellow" },
  restoring: { label: "Restoring", color: "yellow" },
  ready: { label: "Ready", color: "green" },
  installing: { label: "Installing", color: "blue" },
  booting: { label: "Booting", color: "blue" },
  rented: { label: "Rented", color: "green" },
  stopping: { label: "Stopping", color: "yellow" },
  stopped: { label: "Stopped", color: "gray" },
  hosting: { label: "Hosting", color: "green" },
};

export const USE_NAMES: Record<MetalNode["use"], string> = {
  metal: "A whole server",
  host: "Pods and VMs",
};

export const pathOf = ({ id }: MetalNode) => ({ params: { path: { id } } });
