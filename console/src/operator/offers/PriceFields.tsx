// An offer's fields beyond its on-demand price: terms, meters, a fee, a service level and who may buy it.
import { Alert, Checkbox, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useEffect, useRef } from "react";
import { FIXED_TERMS, ITEM_NAMES, METER_UNITS, TERM_NAMES } from "../../billing/terms";
import { FieldGroup } from "../../forms/FieldGroup";
import { Fold } from "../../forms/Fold";
import { MoneyInput } from "../../forms/MoneyInput";
import type { ApiForm } from "../../forms/useApiForm";
import { PercentInput } from "../controls/PercentInput";
import { TimeInput } from "../controls/TimeInput";
import { CustomerPicker } from "../customers/CustomerPicker";
import { METERS, type Draft } from "./draft";

interface Props {
  form: ApiForm<Draft>;
}

export function TermFields({ form }: Props) {
  return (
    <Fold
      title="Fixed terms"
      hint="Rentals of days or months"
      startsOpen={FIXED_TERMS.some((term) => form.values.terms[term])}
    >
      <FieldGroup form={form} path="terms">
        <Text c="dimmed">The price of a GPU-hour on each term. An empty one is not sold.</Text>
        <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="xs">
          {FIXED_TERMS.map((term) => (
            <MoneyInput
              key={term}
              label={TERM_NAMES[term]}
              {...form.getInputProps(`terms.${term}`)}
            />
          ))}
        </SimpleGrid>
      </FieldGroup>
      <PercentInput
        label="Ending early costs"
        placeholder="100"
        description="Of the rest of the term."
        {...form.getInputProps("early_end")}
      />
      <Checkbox
        label="Sell it only on these terms"
        {...form.getInputProps("terms_only", { type: "checkbox" })}
      />
    </Fold>
  );
}

export function FlexibleFields({ form }: Props) {
  const { reserved, interruptible } = form.values.terms;
  const isMetal = form.values.product === "metal";
  return (
    <Fold
      title={isMetal ? "Reserved" : "Reserved and interruptible"}
      hint="Prices per GPU-hour"
      startsOpen={Boolean(reserved || interruptible)}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
        <MoneyInput
          label={TERM_NAMES.reserved}
          description={`For a period that the customer chooses. If empty, ${form.values.terms_only ? "it is not sold" : "the on-demand price applies"}.`}
          {...form.getInputProps("terms.reserved")}
        />
        {!isMetal && (
          <MoneyInput
            label={TERM_NAMES.interruptible}
            description="For leases that end when their GPUs are wanted. If empty, it is not sold."
            {...form.getInputProps("terms.interruptible")}
          />
        )}
      </SimpleGrid>
    </Fold>
  );
}

export function MeterFields({ form }: Props) {
  const { meters, setup_fee } = form.values;
  return (
    <Fold
      title="Meters and setup fee"
      hint="Charges apart from GPU time"
      startsOpen={Boolean(setup_fee.amount) || METERS.some((meter) => meters[meter].price)}
    >
      <FieldGroup form={form} path="meters">
        <Text c="dimmed">
          A meter with no price is free. What is included is for each customer, in each month.
        </Text>
        {METERS.map((meter) => (
          <SimpleGrid key={meter} cols={2} spacing="xs">
            <MoneyInput
              label={`${ITEM_NAMES[meter]}, per ${METER_UNITS[meter]}`}
              {...form.getInputProps(`meters.${meter}.price`)}
            />
            <TextInput
              label={`${METER_UNITS[meter].replace(/^a/, "A").replace(/-.*/, "$&s")} included`}
              inputMode="numeric"
              {...form.getInputProps(`meters.${meter}.included`)}
            />
          </SimpleGrid>
        ))}
      </FieldGroup>
      <FieldGroup form={form} path="setup_fee">
        <SimpleGrid cols={2} spacing="xs">
          <MoneyInput
            label="Setup fee"
            description="Once for each customer."
            {...form.getInputProps("setup_fee.amount")}
          />
          <TextInput
            label="What it is for"
            placeholder="Onboarding"
            {...form.getInputProps("setup_fee.description")}
          />
        </SimpleGrid>
      </FieldGroup>
    </Fold>
  );
}

export function ServiceLevelFields({ form }: Props) {
  return (
    <Fold
      title="Service level"
      hint="Credits for outages"
      startsOpen={Boolean(form.values.service_level.credit)}
    >
      <FieldGroup form={form} path="service_level">
        <Text c="dimmed">
          No outage is billed. A service level adds a credit for outage beyond an objective. A
          credit of 0 removes it.
        </Text>
        <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs">
          <PercentInput
            label="Objective"
            placeholder="99.9"
            description="Of each month with no outage."
            {...form.getInputProps("service_level.objective")}
          />
          <PercentInput
            label="Credit"
            placeholder="1000"
            description="Of the GPU price, for each second beyond it."
            {...form.getInputProps("service_level.credit")}
          />
          <PercentInput
            label="Cap"
            placeholder="30"
            description="Of what a lease’s GPU time has cost."
            {...form.getInputProps("service_level.cap")}
          />
        </SimpleGrid>
      </FieldGroup>
    </Fold>
  );
}

/** `isFixed` is for a saved pilot, which cannot stop being one. */
export function PilotFields({ form, isFixed }: Props & { isFixed?: boolean }) {
  if (!form.values.private_to) return null;
  return (
    <>
      <Checkbox
        mt="xs"
        label="It is a pilot"
        description="Its leases stop at a date or at a spend, whichever comes first."
        disabled={isFixed}
        {...form.getInputProps("is_pilot", { type: "checkbox" })}
      />
      {form.values.is_pilot && (
        <FieldGroup form={form} path="pilot">
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs">
            <TimeInput label="Ends" {...form.getInputProps("pilot.ends_at")} />
            <MoneyInput label="Spend cap" {...form.getInputProps("pilot.spend_cap")} />
          </SimpleGrid>
        </FieldGroup>
      )}
    </>
  );
}

export function AudienceFields({ form }: Props) {
  return (
    <Fold title="Private offer" hint="For one customer, or as a pilot">
      <CustomerPicker
        label="Only for"
        placeholder="Everyone"
        description="Nobody else sees it. This cannot be changed later."
        {...form.getInputProps("private_to")}
      />
      <PilotFields form={form} />
    </Fold>
  );
}

export function StartFields({ form }: Props) {
  return (
    <>
      <Checkbox
        label="The new prices begin later"
        description="Only prices wait. New prices cancel any that were to begin after them."
        {...form.getInputProps("begins_later", { type: "checkbox" })}
      />
      {form.values.begins_later && (
        <TimeInput label="They begin" {...form.getInputProps("effective_at")} />
      )}
    </>
  );
}

/** Hidden until the server doubts a price, but always in the form so that the doubt can find it. */
export function ConfirmationField({ form }: Props) {
  const box = useRef<HTMLInputElement>(null);
  const doubt = form.errors.confirm_prices;
  useEffect(() => {
    if (doubt) box.current?.focus();
  }, [doubt]);
  return (
    <div hidden={!doubt && !form.values.confirm_prices}>
      <Alert color="yellow" title="A price looks wrong">
        {doubt && <Text mb="xs">{doubt} Correct it, or confirm it.</Text>}
        <Checkbox
          ref={box}
          label="These prices are right"
          {...form.getInputProps("confirm_prices", { type: "checkbox", withError: false })}
        />
      </Alert>
    </div>
  );
}
