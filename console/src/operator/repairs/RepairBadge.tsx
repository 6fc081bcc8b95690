// A repair's state in a word, or how it ended.
import { StateBadge } from "../../display/badges";
import { STATES, type Repair } from "./repair";

export function RepairBadge({ repair: { state, outcome } }: { repair: Repair }) {
  if (outcome) {
    const isBack = outcome === "repaired" || outcome === "replaced";
    return <StateBadge state={outcome} color={isBack ? "green" : "gray"} />;
  }
  return <StateBadge state={state} label={STATES[state].label} color={STATES[state].colour} />;
}
