// What kind of machine a node is.
import type { Operator } from "../../api/clients";

/** A metal node has no agent, and so no pods and no certificate. */
export const isMetal = ({ host }: Operator<"Node">) => host.features.includes("metal");
