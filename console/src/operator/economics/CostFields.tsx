// The fields of a list of costs.
import { ActionIcon, Button, Group, NativeSelect, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { humanise } from "../../format/quantity";
import { FieldGroup } from "../../forms/FieldGroup";
import { MoneyInput } from "../../forms/MoneyInput";
import type { ApiForm } from "../../forms/useApiForm";
import { PercentInput } from "../controls/PercentInput";
import classes from "./CostFields.module.css";
import { basisOf, CATEGORIES, typedCost, type TypedCost } from "./costs";

const AT_A_TIME = 25;

export function CostFields<Values extends { costs: TypedCost[] }>({
  form,
}: {
  form: ApiForm<Values>;
}) {
  const { costs } = form.values;
  const [shown, setShown] = useState(AT_A_TIME);
  // A large inventory makes a long list. Added costs have negative keys, and are always shown.
  const isShown = ({ key }: TypedCost) => key < shown;
  const field = (index: number, name: keyof TypedCost) => ({
    size: "xs",
    ...form.getInputProps(`costs.${index}.${name}`),
  });
  function add() {
    const key = Math.min(0, ...costs.map(({ key }) => key)) - 1;
    form.setValues({ costs: [...costs, typedCost({}, key)] } as Partial<Values>);
  }
  return (
    <FieldGroup form={form} path="costs">
      <div className={classes.costs}>
        {costs.map(
          (cost, index) =>
            isShown(cost) && (
              <div
                key={cost.key}
                role="group"
                aria-label={`Cost ${index + 1}`}
                className={classes.cost}
              >
                <TextInput label="Name" {...field(index, "name")} />
                <NativeSelect
                  label="Category"
                  data={CATEGORIES.map((value) => ({ value, label: humanise(value) }))}
                  {...field(index, "category")}
                />
                <MoneyInput label={basisOf(cost.category)} {...field(index, "amount")} />
                {cost.category === "capital" && (
                  <>
                    <TextInput
                      label="Life in months"
                      inputMode="numeric"
                      placeholder="48"
                      {...field(index, "life_months")}
                    />
                    <PercentInput label="Residual" placeholder="0" {...field(index, "residual")} />
                  </>
                )}
                <ActionIcon
                  variant="subtle"
                  color="gray"
                  aria-label={`Remove ${cost.name || `cost ${index + 1}`}`}
                  onClick={() => form.removeListItem("costs", index)}
                >
                  <X size={16} />
                </ActionIcon>
              </div>
            ),
        )}
      </div>
      <Group gap="xs">
        <Button variant="default" size="xs" leftSection={<Plus size={14} />} onClick={add}>
          Add a cost
        </Button>
        {!costs.every(isShown) && (
          <Button variant="subtle" size="xs" onClick={() => setShown(shown + AT_A_TIME)}>
            Show more
          </Button>
        )}
      </Group>
    </FieldGroup>
  );
}
