// Charges a customer once, for something that no meter measures.
import { TextInput } from "@mantine/core";
import { call, operatorApi } from "../../api/clients";
import { formatMoney } from "../../format/money";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { positiveAmount } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { PANEL_BUTTON } from "../controls/looks";
import { pathOf, type Customer } from "./customer";

export function ChargeFee({ customer }: { customer: Customer }) {
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Charge a fee"
      title={`One-off fee for ${customer.name}`}
      submitLabel="Charge"
      form={{
        initialValues: { description: "", amount: "" },
        validate: { description: required("Say what it is for."), amount: positiveAmount },
        submit: ({ description, amount }) =>
          call(
            operatorApi.POST("/operator/v1/organisations/{org}/fees", {
              ...pathOf(customer),
              body: { description: description.trim(), amount: amount.trim() },
            }),
          ),
      }}
      done={({ available, currency }) =>
        `The fee was charged. ${customer.name} now has ${formatMoney(available, currency)}.`
      }
    >
      {(form) => (
        <>
          <TextInput
            label="Description"
            placeholder="Onboarding"
            description="It is a line of the next invoice."
            data-autofocus
            {...form.getInputProps("description")}
          />
          <MoneyInput
            label="Amount before tax"
            description="It comes off their credit at once."
            {...form.getInputProps("amount")}
          />
        </>
      )}
    </FormButton>
  );
}
