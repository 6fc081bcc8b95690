// A project's monthly budget, and what it has spent of it.
import { Checkbox, Progress, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, tenantApi, type Tenant } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { compare } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { amount, orNull, unlessEmpty } from "../../forms/rules";

type Budget = Tenant<"Budget">;

export function useBudgets() {
  return useQuery({
    queryKey: ["budgets"],
    queryFn: () => everyPage((query) => call(tenantApi.GET("/v1/budgets", { params: { query } }))),
    select: (budgets) => new Map(budgets.map((budget) => [budget.project, budget])),
  });
}

export function BudgetUse({ budget }: { budget: Budget }) {
  const { currency } = useStorefront();
  const { amount: most, spent, warn_only, is_default } = budget;
  const reached = most !== null && compare(spent, most) >= 0;
  const notes = [
    most === null ? "No budget" : is_default && "Default budget",
    most !== null && warn_only && "Only warns",
    reached && "Reached",
  ];
  return (
    <>
      {formatMoney(spent, currency)} {most !== null && `of ${formatMoney(most, currency)}`}
      {most !== null && (
        <Progress
          aria-label={`Budget of ${budget.name}`}
          size="sm"
          my={4}
          value={reached ? 100 : Math.round((100 * Number(spent)) / Number(most))}
          color={reached ? (warn_only ? "yellow" : "red") : undefined}
        />
      )}
      <Text size="xs" c="dimmed">
        {notes.filter(Boolean).join(" · ")}
      </Text>
    </>
  );
}

export function SetBudget({ budget }: { budget: Budget }) {
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Set budget"
      title={`Budget of ${budget.name}`}
      submitLabel="Save"
      done={() => "Budget saved."}
      form={{
        initialValues: {
          amount: budget.is_default ? "" : (budget.amount ?? ""),
          warn_only: budget.warn_only,
        },
        validate: { amount: unlessEmpty(amount) },
        submit: (draft) =>
          call(
            tenantApi.PUT("/v1/projects/{id}/budget", {
              params: { path: { id: budget.project } },
              body: { ...draft, amount: orNull(draft.amount) },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <MoneyInput
            data-autofocus
            label="Monthly budget"
            description="For each UTC month, before tax. Leave it empty for the organisation’s default."
            {...form.getInputProps("amount")}
          />
          <Checkbox
            label="Only warn"
            description="Otherwise, reaching it stops the project’s on-demand leases and refuses new ones."
            {...form.getInputProps("warn_only", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}
