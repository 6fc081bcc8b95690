// Setting a pool's baseline, at once or node by node.
import { NativeSelect, Radio, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { call, operatorApi, type Operator } from "../../api/clients";
import { plural } from "../../format/quantity";
import { formatSpan, secondsOf } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { orNull, wholeNumber } from "../../forms/rules";
import { PANEL_BUTTON } from "../controls/looks";

export type Baseline = Operator<"Baseline">;

export const VERSIONS = [
  { field: "driver", label: "Driver", example: "570.*" },
  { field: "firmware", label: "Firmware", example: "96.00.*" },
  { field: "os", label: "OS", example: "debian 12" },
  { field: "kernel", label: "Kernel", example: "6.1.*" },
] as const;

const NOTICES = ["15m", "1h", "4h", "1d", "3d", "7d"];

function draftOf({ versions: { driver, firmware, os, kernel }, rollout }: Baseline) {
  return {
    versions: {
      driver: driver ?? "",
      firmware: firmware ?? "",
      os: os ?? "",
      kernel: kernel ?? "",
    },
    how: "rollout",
    rollout: { at_once: String(rollout?.at_once ?? 1), notice: rollout?.notice ?? "1d" },
  };
}

type Draft = ReturnType<typeof draftOf>;

const hasVersions = ({ versions }: Draft) => Object.values(versions).some(orNull);
const rollsOut = (draft: Draft) => draft.how === "rollout" && hasVersions(draft);

function changeOf(draft: Draft) {
  const { versions, rollout } = draft;
  return {
    versions: Object.fromEntries(VERSIONS.map(({ field }) => [field, orNull(versions[field])])),
    rollout: rollsOut(draft) ? { ...rollout, at_once: Number(rollout.at_once) } : null,
  };
}

/** The usual notices, with the one in use in the server's own spelling. */
function noticesWith(current: string) {
  return [current, ...NOTICES.filter((notice) => secondsOf(notice) !== secondsOf(current))]
    .toSorted((a, b) => secondsOf(a) - secondsOf(b))
    .map((value) => ({ value, label: secondsOf(value) > 0 ? formatSpan(value) : "None" }));
}

function describeOutcome({ versions, drifted, rollout }: Baseline): string {
  if (!Object.values(versions).some(Boolean)) return "The pool has no baseline.";
  if (drifted.length === 0) return "The baseline is set, and every node meets it.";
  return `${plural(drifted.length, "node")} will ${rollout ? "be upgraded" : "go off sale"}.`;
}

export function SetBaseline({ baseline, baseline: { region, gpu_model } }: { baseline: Baseline }) {
  const name = `${gpu_model} in ${region}`;
  const saved = draftOf(baseline);
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Set baseline"
      aria-label={`Set baseline of ${name}`}
      title={`Baseline of ${name}`}
      submitLabel="Save"
      dialogSize="lg"
      form={{
        initialValues: saved,
        validate: {
          rollout: { at_once: (text, draft) => (rollsOut(draft) ? wholeNumber(text) : null) },
        },
        submit: (draft) =>
          call(
            operatorApi.PUT("/operator/v1/baselines", {
              body: { region, gpu_model, ...changeOf(draft) },
            }),
          ),
      }}
      done={describeOutcome}
    >
      {(form) => (
        <>
          <Text>
            An empty field takes any version, and a * at the end takes any ending. With all four
            empty, the pool has no baseline.
          </Text>
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            {VERSIONS.map(({ field, label, example }) => (
              <TextInput
                key={field}
                label={label}
                placeholder={`Any, or such as ${example}`}
                {...form.getInputProps(`versions.${field}`)}
              />
            ))}
          </SimpleGrid>
          {hasVersions(form.values) && (
            <Radio.Group label="Nodes that differ" {...form.getInputProps("how")}>
              <Stack gap="xs" mt={6}>
                <Radio
                  value="rollout"
                  label="Roll it out"
                  description="They are upgraded and rebooted in turn. Each is sold until its turn."
                />
                <Radio
                  value="at_once"
                  label="Take them off sale at once"
                  description="Their pods run on, and you upgrade them yourself."
                />
              </Stack>
            </Radio.Group>
          )}
          {rollsOut(form.values) && (
            <SimpleGrid cols={{ base: 1, xs: 2 }}>
              <TextInput
                label="Nodes at a time"
                inputMode="numeric"
                {...form.getInputProps("rollout.at_once")}
              />
              <NativeSelect
                label="Notice to each node’s leases"
                data={noticesWith(saved.rollout.notice)}
                {...form.getInputProps("rollout.notice")}
              />
            </SimpleGrid>
          )}
        </>
      )}
    </FormButton>
  );
}
