// Each day's comparison of the time that GPUs were active with the time that was billed.
import { Text, TextInput } from "@mantine/core";
import { Scale } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Mono } from "../../display/Copy";
import { DataTable, TwoLines } from "../../display/DataTable";
import { PagedTable } from "../../display/PagedTable";
import { Panel } from "../../display/Panel";
import { useNow, When } from "../../display/When";
import { formatNumber, humanise, plural } from "../../format/quantity";
import { formatDuration, formatUtcDate, formatUtcTime } from "../../format/time";
import { DialogButton, ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";
import { Allowed } from "../controls/Allowed";
import { PANEL_BUTTON } from "../controls/looks";
import { formatQuantity } from "../figures";
import { CustomerLink, LeaseLink, NodeLink } from "../links";
import { USES } from "./uses";

type Reconciliation = Operator<"Reconciliation">;

function RunNow() {
  const today = new Date(useNow()).toISOString().slice(0, 10);
  return (
    <FormButton
      {...PANEL_BUTTON}
      label="Run now"
      title="Reconcile a day"
      submitLabel="Run"
      form={{
        initialValues: { day: today },
        validate: { day: required("Enter a date.") },
        submit: ({ day }) =>
          call(
            operatorApi.POST("/operator/v1/reconciliations", { body: { day: `${day}T00:00:00Z` } }),
          ),
      }}
      done={({ day, flagged }) =>
        `${formatUtcDate(day)} ${flagged ? `has ${plural(flagged, "finding")}` : "agrees"}.`
      }
    >
      {(form) => (
        <TextInput
          type="date"
          label="Day"
          max={today}
          description="In UTC. Today is checked up to now. Nothing is charged or refunded."
          data-autofocus
          {...form.getInputProps("day")}
        />
      )}
    </FormButton>
  );
}

function Findings({ reconciliation: { findings, flagged } }: { reconciliation: Reconciliation }) {
  return (
    <>
      <Text c="dimmed" mb="sm">
        Nothing has been corrected. A node that was out of reach while its pods ran on shows as
        billed but inactive, and that bill is right.
      </Text>
      {flagged > findings.length && (
        <Text mb="sm">
          These are the first {formatNumber(findings.length)} of {formatNumber(flagged)}.
        </Text>
      )}
      <DataTable
        label="Findings"
        rows={findings}
        rowsAtATime={50}
        rowKey={({ kind, lease, gpu, from }) => [kind, lease, gpu, from].join()}
        empty={{ title: "No findings" }}
        columns={[
          {
            header: "Finding",
            cell: ({ kind, use }) => (
              <TwoLines under={use && `In the accounts: ${USES[use].name}`}>
                {humanise(kind)}
              </TwoLines>
            ),
          },
          {
            header: "Lease",
            cell: ({ lease, org }) => (
              <TwoLines under={<CustomerLink id={org} name="Its customer" />}>
                <LeaseLink id={lease} name={lease} />
              </TwoLines>
            ),
          },
          {
            header: "GPU",
            cell: ({ gpu, node }) => (
              <TwoLines under={node && <NodeLink id={node} name="Its node" />}>
                {gpu ? <Mono>{gpu}</Mono> : "None was held"}
              </TwoLines>
            ),
          },
          {
            header: "Time",
            kind: "number",
            cell: ({ from, to }) => (
              <TwoLines under={`From ${formatUtcTime(from)} UTC`}>
                {formatDuration((Date.parse(to) - Date.parse(from)) / 1000)}
              </TwoLines>
            ),
          },
        ]}
      />
    </>
  );
}

export function Reconciliations() {
  return (
    <Panel
      flush
      title="Daily reconciliation"
      description="Flags time that was active but unbilled, or billed but inactive, down to the GPU."
      actions={
        <Allowed to="manage_money">
          <RunNow />
        </Allowed>
      }
    >
      <PagedTable
        label="Reconciliations"
        queryKey={["reconciliations"]}
        load={(page) =>
          call(
            operatorApi.GET("/operator/v1/reconciliations", {
              params: { query: { ...page, newest_first: true } },
            }),
          )
        }
        rowKey={({ day }) => day}
        empty={{
          icon: Scale,
          title: "No day has been reconciled yet",
          text: "The server checks each UTC day once it has ended.",
        }}
        columns={[
          { header: "Day", cell: ({ day }) => <TwoLines>{formatUtcDate(day)}</TwoLines> },
          {
            header: "Result",
            cell: ({ flagged }) =>
              flagged > 0 ? (
                <StateBadge state="flagged" color="red" label={plural(flagged, "finding")} />
              ) : (
                <StateBadge state="ok" label="Agrees" />
              ),
          },
          { header: "Checked", cell: ({ checked_at }) => <When time={checked_at} /> },
          {
            header: "Active GPU-hours",
            kind: "number",
            cell: (day) => formatQuantity(day.active_gpu_hours),
          },
          {
            header: "Billed GPU-hours",
            kind: "number",
            cell: (day) => formatQuantity(day.billed_gpu_hours),
          },
          {
            header: "Findings",
            kind: "actions",
            cell: (day) =>
              day.flagged > 0 && (
                <DialogButton
                  {...ROW_BUTTON}
                  label="Findings"
                  aria-label={`Findings of ${formatUtcDate(day.day)}`}
                  title={`Findings of ${formatUtcDate(day.day)}`}
                  dialogSize="70rem"
                >
                  {() => <Findings reconciliation={day} />}
                </DialogButton>
              ),
          },
        ]}
      />
    </Panel>
  );
}
