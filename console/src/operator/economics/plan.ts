// A capacity plan, between the API and a form.
import type { Operator } from "../../api/clients";
import { amount, orNull, unlessEmpty, wholeNumber } from "../../forms/rules";
import { percentage } from "../controls/rules";
import { COST_RULES, costOf, typedCost, type Cost } from "./costs";

export type Plan = Operator<"CapacityPlan">;
export type Outlook = Operator<"Outlook">;

export interface Forecast {
  plan: Plan;
  outlook: Outlook;
  /** Where the plan's rates come from. */
  basis: "Measured" | "Planned";
}

export function typedPlan(plan: Plan) {
  return {
    gpus: String(plan.gpus),
    hours: String(plan.hours),
    health: plan.health,
    occupancy: plan.occupancy,
    billable: plan.billable,
    price_per_gpu_hour: plan.price_per_gpu_hour ?? "",
    costs: plan.costs.map(typedCost),
    weak_year: {
      first_occupancy: plan.weak_year?.first_occupancy ?? "",
      last_occupancy: plan.weak_year?.last_occupancy ?? "",
      price_fall: plan.weak_year?.price_fall ?? "",
      opening_cash: plan.weak_year?.opening_cash ?? "",
      capital_is_financed: plan.weak_year?.capital_is_financed ?? false,
    },
  };
}

export type TypedPlan = ReturnType<typeof typedPlan>;

export function planOf({ weak_year: year, ...typed }: TypedPlan): Plan {
  return {
    gpus: Number(typed.gpus),
    hours: Number(typed.hours),
    health: typed.health.trim(),
    occupancy: typed.occupancy.trim(),
    billable: typed.billable.trim(),
    price_per_gpu_hour: orNull(typed.price_per_gpu_hour),
    costs: typed.costs.map(costOf),
    weak_year: {
      first_occupancy: orNull(year.first_occupancy),
      last_occupancy: orNull(year.last_occupancy),
      price_fall: orNull(year.price_fall),
      opening_cash: orNull(year.opening_cash),
      capital_is_financed: year.capital_is_financed,
    },
  };
}

export const PLAN_RULES = {
  gpus: wholeNumber,
  hours: wholeNumber,
  health: percentage,
  occupancy: percentage,
  billable: percentage,
  price_per_gpu_hour: unlessEmpty(amount),
  costs: COST_RULES,
  weak_year: {
    first_occupancy: unlessEmpty(percentage),
    last_occupancy: unlessEmpty(percentage),
    price_fall: unlessEmpty(percentage),
    opening_cash: unlessEmpty(amount),
  },
};

/** Round figures in proportion to the fleet, for an operator who has saved no costs. */
function exampleCosts(gpus: number): Partial<Cost>[] {
  return [
    { name: "Servers", category: "capital", amount: String(gpus * 30_000), life_months: 48 },
    { name: "Colocation", category: "facility", amount: String(gpus * 110) },
    { name: "Transit", category: "network", amount: String(gpus * 20) },
    { name: "Operations", category: "staff", amount: String(gpus * 125) },
    { name: "Power", category: "variable", amount: "0.12" },
  ];
}

/** Puts an example's figure in the place of each that is empty or zero. */
export function withExamples(typed: TypedPlan): TypedPlan {
  const or = (text: string, example: string) => (Number(text) > 0 ? text : example);
  const gpus = or(typed.gpus, "64");
  return {
    ...typed,
    gpus,
    hours: or(typed.hours, "730"),
    health: or(typed.health, "97"),
    occupancy: or(typed.occupancy, "70"),
    billable: or(typed.billable, "95"),
    price_per_gpu_hour: or(typed.price_per_gpu_hour, "2.40"),
    costs:
      typed.costs.length > 0 ? typed.costs : exampleCosts(Math.round(Number(gpus))).map(typedCost),
  };
}
