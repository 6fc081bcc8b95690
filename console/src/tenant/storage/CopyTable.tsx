// Snapshots and backups, and what can be done with each.
import { Text } from "@mantine/core";
import { History } from "lucide-react";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { DataTable, TwoLines } from "../../display/DataTable";
import { actionsColumn } from "../../display/owned";
import { TextLink } from "../../display/TextLink";
import { formatBytes, humanise } from "../../format/quantity";
import { formatExactTime } from "../../format/time";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { DeleteButton } from "../../forms/rowButtons";
import { bytesOf, size, SizeInput, typedSize } from "../../forms/SizeInput";
import { StateAndFailure } from "../../storage/StateAndFailure";
import type { Copy, Volume } from "../../storage/volume";
import { named, NameField } from "../NameField";
import { useMayRunIn } from "../organisation/access";

const REASONS: Record<Copy["reason"], string | null> = {
  requested: null,
  scheduled: "scheduled",
  move: "for a move",
};

const nameOf = ({ kind, created_at }: Copy) => `the ${kind} of ${formatExactTime(created_at)}`;

function NewFromCopy({ copy }: { copy: Copy }) {
  const [, navigate] = useLocation();
  const label = copy.kind === "backup" ? "Restore as new" : "Clone";
  return (
    <FormButton
      {...ROW_BUTTON}
      label={label}
      aria-label={`${label}: ${nameOf(copy)}`}
      title={`New volume from a ${copy.kind}`}
      submitLabel="Create volume"
      done={() => "Volume created."}
      form={{
        initialValues: { name: "", size_bytes: typedSize(copy.size_bytes) },
        validate: { name: named, size_bytes: size },
        submit: ({ name, size_bytes }) =>
          call(
            tenantApi.POST("/v1/volumes", {
              body: {
                name: name.trim(),
                size_bytes: bytesOf(size_bytes),
                from: copy.id,
                project: copy.project,
              },
            }),
          ),
        onDone: ({ id }) => navigate(`/volumes/${id}`),
      }}
    >
      {(form) => (
        <>
          <Text>
            It has the files of {copy.volume_name} as they were on{" "}
            {formatExactTime(copy.created_at)}.
            {copy.kind === "backup" && " They are fetched when its first lease starts."}
          </Text>
          <NameField {...form.getInputProps("name")} />
          <SizeInput
            label="Size"
            description={`At least ${formatBytes(copy.size_bytes)}.`}
            {...form.getInputProps("size_bytes")}
          />
        </>
      )}
    </FormButton>
  );
}

function Actions({ copy, inPlace }: { copy: Copy; inPlace: boolean }) {
  const { kind, state, reason } = copy;
  const params = { path: { id: copy.id } };
  // One that carries a volume to another node goes by itself.
  const isInUse = reason === "move" && state !== "failed";
  if (!useMayRunIn()(copy.project) || isInUse || state === "deleting") return null;
  return (
    <>
      {state === "ready" && kind === "snapshot" && inPlace && (
        <ConfirmButton
          {...ROW_BUTTON}
          danger
          color={undefined}
          label="Restore"
          aria-label={`Restore ${nameOf(copy)}`}
          title={`Restore ${copy.volume_name}?`}
          done="The volume is being restored."
          action={() => call(tenantApi.POST("/v1/copies/{id}/restore", { params }))}
        >
          Everything written to it since {formatExactTime(copy.created_at)} is lost for good. A
          lease that has it must be stopped first.
        </ConfirmButton>
      )}
      {state === "ready" && <NewFromCopy copy={copy} />}
      <DeleteButton
        name={nameOf(copy)}
        title={`Delete this ${kind}?`}
        done={`The ${kind} is being deleted.`}
        action={() => call(tenantApi.DELETE("/v1/copies/{id}", { params }))}
      >
        You can no longer go back to {copy.volume_name} as it was on{" "}
        {formatExactTime(copy.created_at)}.
      </DeleteButton>
    </>
  );
}

/** With no `volume`, they are of several, and each names its own. */
export function CopyTable({
  label,
  copies,
  volume,
}: {
  label: string;
  copies: Copy[];
  volume?: Volume;
}) {
  const inPlace = volume?.class === "block" && volume.state === "ready";
  const describe = ({ kind, reason }: Copy) =>
    [humanise(kind), REASONS[reason]].filter(Boolean).join(", ");
  return (
    <DataTable<Copy>
      label={label}
      rows={copies}
      rowsAtATime={25}
      rowKey={({ id }) => id}
      empty={{ icon: History, title: `No ${label.toLowerCase()}` }}
      columns={[
        {
          header: "Copy",
          cell: (copy) => (
            <TwoLines under={formatExactTime(copy.created_at)}>
              {volume ? (
                describe(copy)
              ) : (
                <TextLink href={`/volumes/${copy.volume}`}>{copy.volume_name}</TextLink>
              )}
            </TwoLines>
          ),
        },
        { header: "State", cell: (copy) => <StateAndFailure {...copy} /> },
        {
          header: "Size",
          kind: "number",
          cell: ({ size_bytes, stored_bytes }) => (
            <>
              {formatBytes(size_bytes)}
              {stored_bytes > 0 && (
                <Text size="xs" c="dimmed">
                  {formatBytes(stored_bytes)} stored
                </Text>
              )}
            </>
          ),
        },
        actionsColumn(
          useCan()("run_leases") && ((copy: Copy) => <Actions copy={copy} inPlace={inPlace} />),
        ),
      ]}
    />
  );
}
