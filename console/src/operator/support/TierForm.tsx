// Makes or changes a support tier.
import { Checkbox, Fieldset, Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { useId } from "react";
import { call, operatorApi } from "../../api/clients";
import { humanise } from "../../format/quantity";
import { FormButton } from "../../forms/FormButton";
import { changeTrigger } from "../../forms/rowButtons";
import { unlessEmpty } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { CLOCKS, spanSeconds, WEEK, type Tier } from "../../support/tiers";
import { NameAndId } from "../NameAndId";

type Clock = keyof typeof CLOCKS;

export const CLOCK_KINDS = Object.keys(CLOCKS) as Clock[];

function forEachClock<Value>(valueOf: (clock: Clock) => Value) {
  return Object.fromEntries(CLOCK_KINDS.map((clock) => [clock, valueOf(clock)])) as Record<
    Clock,
    Value
  >;
}

const span = unlessEmpty((text) =>
  /^\d{1,6} ?[mh]$/.test(text.trim()) ? null : "Write it like 30m or 4h.",
);

// Never in days, since a covered day may be eight hours long.
function typedSpan(target?: string | null): string {
  const minutes = target && Math.round(spanSeconds(target) / 60);
  return !minutes ? "" : minutes % 60 ? `${minutes}m` : `${minutes / 60}h`;
}

export function TierForm({ tier }: { tier?: Tier }) {
  const zones = useId();
  const trigger = tier
    ? changeTrigger(tier.name)
    : { label: "New tier", title: "New support tier", leftSection: <Plus size={16} /> };
  return (
    <FormButton
      {...trigger}
      submitLabel="Save"
      dialogSize="lg"
      form={{
        initialValues: {
          id: tier?.id ?? "",
          name: tier?.name ?? "",
          hours: tier?.hours ?? {
            days: WEEK.slice(0, 5),
            from: "09:00",
            to: "17:00",
            time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
          },
          ...forEachClock((clock) => typedSpan(tier?.[clock])),
        },
        validate: {
          id: required("Enter an id."),
          name: required("Enter a name."),
          ...forEachClock(() => span),
        },
        submit(typed) {
          const body = {
            ...typed,
            id: typed.id.trim(),
            ...forEachClock((clock) => typed[clock].replaceAll(" ", "") || null),
          };
          return call(
            tier
              ? operatorApi.PUT("/operator/v1/support-tiers/{id}", {
                  params: { path: { id: tier.id } },
                  body,
                })
              : operatorApi.POST("/operator/v1/support-tiers", { body }),
          );
        },
      }}
      done={({ name }) => `${name} was saved.`}
    >
      {(form) => (
        <>
          <NameAndId form={form} example="Premium" isSaved={Boolean(tier)} />
          <Fieldset legend="Covered hours">
            <Checkbox.Group label="Days" {...form.getInputProps("hours.days")}>
              <Group gap="sm" my={4}>
                {WEEK.map((day) => (
                  <Checkbox key={day} value={day} label={humanise(day.slice(0, 3))} />
                ))}
              </Group>
            </Checkbox.Group>
            <SimpleGrid cols={{ base: 1, xs: 3 }} mt="sm">
              <TextInput label="From" {...form.getInputProps("hours.from")} />
              <TextInput
                label="To"
                description="Midnight is 24:00."
                {...form.getInputProps("hours.to")}
              />
              <TextInput
                label="Time zone"
                list={zones}
                {...form.getInputProps("hours.time_zone")}
              />
            </SimpleGrid>
            <datalist id={zones}>
              {["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone, index) => (
                <option key={index} value={zone} />
              ))}
            </datalist>
          </Fieldset>
          <Fieldset legend="Targets">
            <Text c="dimmed" mb="sm">
              In covered time, such as 30m or 4h. An empty one promises nothing.
            </Text>
            <SimpleGrid cols={{ base: 1, xs: 2 }}>
              {CLOCK_KINDS.map((clock) => (
                <TextInput key={clock} label={CLOCKS[clock]} {...form.getInputProps(clock)} />
              ))}
            </SimpleGrid>
          </Fieldset>
        </>
      )}
    </FormButton>
  );
}
