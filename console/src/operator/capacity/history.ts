// Reads the capacity accounts in steps that suit how much history there is.
import { call, operatorApi, type Operator } from "../../api/clients";

type Accounts = Operator<"CapacityAccounts">;

export type Step = "hour" | "day";

interface Asked {
  from: string;
  to?: string;
  by: Accounts["by"];
  step: Step;
}

export const stepFor = (days: number): Step => (days <= 3 ? "hour" : "day");

/** Leaves out the steps from before the fleet had a GPU. */
async function read(query: Asked) {
  const { by, groups } = await call(
    operatorApi.GET("/operator/v1/capacity/accounts", { params: { query } }),
  );
  const hasHours = ({ uses }: Operator<"CapacityFigures">) =>
    Object.values(uses).some((hours) => Number(hours) > 0);
  const starts = groups.map(({ steps }) => steps.findIndex(hasHours)).filter((at) => at >= 0);
  const first = starts.length > 0 ? Math.min(...starts) : 0;
  const trimmed = groups.map((group) => ({ ...group, steps: group.steps.slice(first) }));
  return { by, step: query.step, groups: trimmed };
}

/** A fleet in its first days is shown by the hour, however long the period. */
export async function readAccounts(asked: Asked) {
  const accounts = await read(asked);
  const steps = accounts.groups[0]?.steps ?? [];
  return steps[0] && asked.step === "day" && stepFor(steps.length) === "hour"
    ? read({ ...asked, from: steps[0].from, step: "hour" })
    : accounts;
}
