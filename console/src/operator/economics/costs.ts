// Costs, between the API and a form.
import type { Operator } from "../../api/clients";
import { Problem } from "../../api/problem";
import { amount, orNull, unlessEmpty, wholeNumber, type Rule } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { numberOrNull, percentage } from "../controls/rules";

export type Cost = Operator<"Cost">;
export type Category = Cost["category"];

export interface TypedCost {
  key: number;
  name: string;
  category: Category;
  amount: string;
  life_months: string;
  residual: string;
}

export const CATEGORIES: Category[] = [
  "capital",
  "facility",
  "network",
  "storage",
  "software",
  "staff",
  "support",
  "finance",
  "variable",
];

/** What a cost's amount is for. */
export function basisOf(category: Category): string {
  if (category === "capital") return "Price paid";
  return category === "variable" ? "Per billable GPU-hour" : "Per month";
}

export function typedCost(cost: Partial<Cost>, key: number): TypedCost {
  return {
    key,
    name: cost.name ?? "",
    category: cost.category ?? "facility",
    amount: cost.amount ?? "",
    life_months: String(cost.life_months ?? ""),
    residual: cost.residual ?? "",
  };
}

export function costOf({ name, category, amount, life_months, residual }: TypedCost): Cost {
  const isCapital = category === "capital";
  return {
    name: name.trim(),
    category,
    amount: amount.trim(),
    life_months: isCapital ? numberOrNull(life_months) : null,
    residual: isCapital ? orNull(residual) : null,
  };
}

function forCapital(rule: Rule) {
  return (text: string, { costs }: { costs: TypedCost[] }, path: string) =>
    costs[Number(path.split(".")[1])]?.category === "capital" ? unlessEmpty(rule)(text) : null;
}

export const COST_RULES = {
  name: required("Enter a name."),
  amount,
  life_months: forCapital(wholeNumber),
  residual: forCapital(percentage),
};

/** For `catch`: the server names a cost by its place or by its name, and a form by `costs.2`. */
export function atCostField(costs: Cost[]) {
  return (error: unknown): never => {
    if (!(error instanceof Problem)) throw error;
    const { status, code, detail } = error;
    for (const [index, { name }] of costs.entries()) {
      const start = [`costs[${index}].`, `cost ${name}: `].find((it) => detail.startsWith(it));
      if (start) throw new Problem(status, code, `costs.${index}.${detail.slice(start.length)}`);
    }
    throw error;
  };
}
