// The taxes that invoices carry, by where the buyer is.
import { Checkbox, SimpleGrid, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Percent } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, everyPage, operatorApi, type Operator } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { countryName } from "../../format/countries";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { DeleteButton } from "../../forms/rowButtons";
import { required } from "../../forms/useApiForm";
import { PANEL_BUTTON } from "../controls/looks";
import { PercentInput } from "../controls/PercentInput";
import { percentage } from "../controls/rules";

type TaxRate = Operator<"TaxRate">;

const BLANK: TaxRate = { jurisdiction: "", name: "", rate: "", reverse_charge: false };

const codeOf = (typed: string) => typed.trim().toUpperCase();

/** The server would replace a rate without a word, so a new one may not be among `taken`. */
function RateForm({ saved, taken = [] }: { saved?: TaxRate; taken?: TaxRate[] }) {
  const trigger = saved
    ? { ...ROW_BUTTON, label: "Change", "aria-label": `Change ${saved.jurisdiction}` }
    : { ...PANEL_BUTTON, label: "New tax rate" };
  return (
    <FormButton
      {...trigger}
      title={saved ? `Tax in ${saved.jurisdiction}` : "New tax rate"}
      submitLabel="Save"
      form={{
        initialValues: saved ?? BLANK,
        validate: {
          jurisdiction: (typed) =>
            taken.some(({ jurisdiction }) => jurisdiction === codeOf(typed))
              ? "It has a rate already. Change that one."
              : required("Enter a code, such as DE.")(typed),
          name: required("Enter a name."),
          rate: percentage,
        },
        submit: ({ jurisdiction, name, rate, reverse_charge }) =>
          call(
            operatorApi.POST("/operator/v1/tax-rates", {
              body: {
                jurisdiction: codeOf(jurisdiction),
                name: name.trim(),
                rate: rate.trim(),
                reverse_charge,
              },
            }),
          ),
      }}
      done={() => "The tax rate was saved."}
    >
      {(form) => (
        <>
          {!saved && (
            <TextInput
              label="Jurisdiction"
              description="A country or a part of one: DE, CA-QC. A buyer pays each rate that fits."
              data-autofocus
              {...form.getInputProps("jurisdiction")}
            />
          )}
          <SimpleGrid cols={2}>
            <TextInput label="Name" placeholder="VAT" {...form.getInputProps("name")} />
            <PercentInput label="Rate" {...form.getInputProps("rate")} />
          </SimpleGrid>
          <Checkbox
            label="Reverse charge"
            description="A buyer in another country than yours, whose tax id you have checked, pays this tax itself."
            {...form.getInputProps("reverse_charge", { type: "checkbox" })}
          />
        </>
      )}
    </FormButton>
  );
}

function Remove({ rate: { jurisdiction, name } }: { rate: TaxRate }) {
  return (
    <DeleteButton
      verb="Remove"
      name={jurisdiction}
      title={`Remove ${name} in ${jurisdiction}?`}
      done="The tax rate was removed."
      action={() =>
        call(
          operatorApi.DELETE("/operator/v1/tax-rates/{jurisdiction}", {
            params: { path: { jurisdiction } },
          }),
        )
      }
    >
      New invoices will not carry it. Those already issued stay as they are.
    </DeleteButton>
  );
}

export function TaxRates() {
  const mayChange = useCan()("manage_money");
  const query = useQuery({
    queryKey: ["tax-rates"],
    queryFn: () =>
      everyPage((query) => call(operatorApi.GET("/operator/v1/tax-rates", { params: { query } }))),
  });
  return (
    <Panel
      flush
      title="Tax rates"
      description="A customer pays those of its own country, or of yours if it has given none."
      actions={mayChange && <RateForm taken={query.data} />}
    >
      <Loaded query={query}>
        {(rates) => (
          <DataTable
            label="Tax rates"
            rows={rates}
            rowsAtATime={50}
            rowKey={({ jurisdiction }) => jurisdiction}
            empty={{ icon: Percent, title: "No tax rates", text: "Invoices carry no tax." }}
            columns={[
              {
                header: "Jurisdiction",
                cell: ({ jurisdiction }) => (
                  <TwoLines under={countryName(jurisdiction.slice(0, 2))}>{jurisdiction}</TwoLines>
                ),
              },
              { header: "Tax", cell: ({ name }) => name },
              { header: "Reverse charge", cell: (rate) => (rate.reverse_charge ? "Yes" : "No") },
              { header: "Rate", kind: "number", cell: ({ rate }) => `${rate}%` },
              mayChange && {
                header: "Actions",
                kind: "actions",
                cell: (rate) => (
                  <>
                    <RateForm saved={rate} />
                    <Remove rate={rate} />
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
