// Holds every server of one node's model to its firmware, and to chosen BIOS settings.
import { NativeSelect, Text, TextInput } from "@mantine/core";
import type { Operator } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { RowList } from "../../forms/RowList";
import { VERBATIM } from "../../forms/verbatim";
import { setBaseline, useMetalBaselines } from "./baseline";

const rowsOf = (bios: Record<string, string>) =>
  Object.entries(bios).map(([name, value]) => ({ name, value }));

export function SetMetalBaseline({ reading }: { reading: Operator<"BmcReading"> }) {
  const baselines = useMetalBaselines().data;
  if (!baselines) return null;
  const { model } = reading;
  const saved = baselines.find((each) => each.model === model);
  const known = { ...saved?.bios, ...reading.bios };
  const versions = { own: reading.firmware, saved: saved?.firmware ?? {}, none: {} };
  return (
    <FormButton
      variant="default"
      size="xs"
      label="Set baseline"
      title={`Baseline of ${model}`}
      submitLabel="Save"
      dialogSize="lg"
      form={{
        initialValues: {
          firmware: (saved ? "saved" : "own") as keyof typeof versions,
          bios: rowsOf(saved?.bios ?? {}),
        },
        submit: ({ firmware, bios }) =>
          setBaseline({
            model,
            firmware: versions[firmware],
            bios: Object.fromEntries(bios.map(({ name, value }) => [name, value])),
          }),
      }}
      done={() => "The baseline is saved."}
    >
      {(form) => {
        const unused = rowsOf(known).filter(
          ({ name }) => !form.values.bios.some((row) => row.name === name),
        );
        return (
          <>
            <Text>
              At each erase, a server of this model is given these BIOS settings, and stays off sale
              if its firmware differs. A value is JSON, so text needs its quotes.
            </Text>
            <NativeSelect
              label="Firmware"
              data={[
                { value: "own", label: "This server’s versions" },
                ...(saved ? [{ value: "saved", label: "As the baseline has it" }] : []),
                { value: "none", label: "What each had at enrolment" },
              ]}
              {...form.getInputProps("firmware")}
            />
            <RowList
              form={form}
              path="bios"
              noun="setting"
              rows={form.values.bios}
              onChange={(bios) => form.setValues({ bios })}
              next={unused[0]}
            >
              {(row, change) => (
                <>
                  <NativeSelect
                    label="BIOS setting"
                    flex="1 1 10rem"
                    data={[row, ...unused].map(({ name }) => name).sort()}
                    value={row.name}
                    onChange={({ target }) =>
                      change({ name: target.value, value: known[target.value] })
                    }
                  />
                  <TextInput
                    label="Value"
                    flex="1 1 10rem"
                    {...VERBATIM}
                    value={row.value}
                    onChange={({ target }) => change({ value: target.value })}
                  />
                </>
              )}
            </RowList>
          </>
        );
      }}
    </FormButton>
  );
}
