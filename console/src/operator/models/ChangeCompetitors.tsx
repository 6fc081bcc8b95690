// Enters what others charge for a model.
import { Text, TextInput } from "@mantine/core";
import { call, operatorApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { RowList } from "../../forms/RowList";
import { required } from "../../forms/useApiForm";
import type { Model } from "../../inference/model";
import { PRICE_PARTS } from "../../inference/prices";
import { CHANGE } from "../controls/looks";
import { NO_PRICES, PRICE_RULES, pricesOf } from "./prices";

const MOST_COMPETITORS = 20;
const BLANK = { name: "", ...NO_PRICES };

export function ChangeCompetitors({ model }: { model: Model }) {
  const saved = model.competitors.map(({ name, price_per_million }) => ({
    name,
    ...price_per_million,
  }));
  return (
    <FormButton
      {...CHANGE}
      label="Edit competitors"
      title={`Competitors of ${model.name}`}
      dialogSize="xl"
      done={() => "The competitors are saved."}
      form={{
        initialValues: { competitors: saved.length > 0 ? saved : [{ ...BLANK }] },
        validate: { competitors: { name: required("Enter a name."), ...PRICE_RULES } },
        submit: ({ competitors }) =>
          call(
            operatorApi.PATCH("/operator/v1/models/{id}", {
              params: { path: { id: model.id } },
              body: {
                competitors: competitors.map(({ name, ...prices }) => ({
                  name: name.trim(),
                  price_per_million: pricesOf(prices),
                })),
              },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <Text c="dimmed">Their prices of a million tokens. Only staff see them.</Text>
          <RowList
            form={form}
            path="competitors"
            noun="competitor"
            rows={form.values.competitors}
            onChange={(rows) => form.setFieldValue("competitors", rows)}
            next={form.values.competitors.length < MOST_COMPETITORS ? BLANK : undefined}
          >
            {(_row, _change, index) => (
              <>
                <TextInput
                  label="Name"
                  flex="2 1 11rem"
                  autoComplete="off"
                  {...form.getInputProps(`competitors.${index}.name`)}
                />
                {PRICE_PARTS.map(({ part, name }) => (
                  <MoneyInput
                    key={part}
                    label={name}
                    flex="1 1 8rem"
                    placeholder={part === "cached_input" ? "As input" : undefined}
                    {...form.getInputProps(`competitors.${index}.${part}`)}
                  />
                ))}
              </>
            )}
          </RowList>
        </>
      )}
    </FormButton>
  );
}
