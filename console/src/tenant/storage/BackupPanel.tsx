// When a volume is backed up by itself, or why it cannot be.
import { NativeSelect, Text, TextInput } from "@mantine/core";
import { call, tenantApi } from "../../api/clients";
import { usePriceOf } from "../../billing/services";
import { Facts, Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { formatBytes, plural } from "../../format/quantity";
import { formatSpan, formatTime, secondsOf } from "../../format/time";
import { FormButton } from "../../forms/FormButton";
import { wholeNumber } from "../../forms/rules";
import { hasBackupStore, useStorageClasses } from "../../storage/classes";
import { isPastUse, type Volume } from "../../storage/volume";
import { useMayRunIn } from "../organisation/access";

const SPANS = ["1h", "6h", "12h", "1d", "7d", "30d"];

const describeEvery = (span: string) => `Every ${formatSpan(span).replace(/^1 /, "")}`;

function Schedule({ volume: { id, name, backups } }: { volume: Volume }) {
  const current =
    backups &&
    (SPANS.find((span) => secondsOf(span) === secondsOf(backups.every)) ?? backups.every);
  const spans = [...new Set([...SPANS, current ?? "1d"])].sort(
    (a, b) => secondsOf(a) - secondsOf(b),
  );
  return (
    <FormButton
      variant="default"
      size="xs"
      label="Schedule"
      title={`Backups of ${name}`}
      submitLabel="Save"
      done={() => "Schedule saved."}
      form={{
        initialValues: { every: current ?? "1d", keep: String(backups?.keep ?? 7) },
        validate: { keep: (keep, { every }) => (every ? wholeNumber(keep) : null) },
        fieldFor: { "backups.every": "every", "backups.keep": "keep" },
        submit: ({ every, keep }) =>
          call(
            tenantApi.PATCH("/v1/volumes/{id}", {
              params: { path: { id } },
              body: every ? { backups: { every, keep: Number(keep) } } : { stop_backups: true },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <NativeSelect
            data-autofocus
            label="Back it up"
            data={[
              { value: "", label: "Only when I ask" },
              ...spans.map((value) => ({ value, label: describeEvery(value) })),
            ]}
            {...form.getInputProps("every")}
          />
          {form.values.every && (
            <TextInput
              label="Backups to keep"
              description="From 1 to 64. Older scheduled ones are deleted; those that you asked for stay."
              inputMode="numeric"
              {...form.getInputProps("keep")}
            />
          )}
        </>
      )}
    </FormButton>
  );
}

export function BackupPanel({ volume }: { volume: Volume }) {
  const { state, backups, next_backup_at, backup_bytes } = volume;
  const classes = useStorageClasses();
  const price = usePriceOf()("backups");
  const mayChange = useMayRunIn()(volume.project) && (state === "ready" || state === "unplaced");
  const backsUp = volume.class === "block" && hasBackupStore(classes.data ?? []);
  if (isPastUse(volume)) return null;
  return (
    <Panel title="Backups" actions={backsUp && mayChange && <Schedule volume={volume} />}>
      <Loaded query={classes} rows={2}>
        {(all) =>
          backsUp ? (
            <Facts
              facts={{
                Made: backups ? describeEvery(backups.every) : "Only when you ask",
                Kept: backups && `The last ${plural(backups.keep, "scheduled backup")}`,
                Next: next_backup_at && formatTime(next_backup_at),
                Stored: formatBytes(backup_bytes),
                Price: price,
              }}
            />
          ) : (
            <Text c="dimmed">{all.find(({ id }) => id === volume.class)?.backup}</Text>
          )
        }
      </Loaded>
    </Panel>
  );
}
