// The audit log, with its filters and its export.
import { NativeSelect, TextInput } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { ScrollText } from "lucide-react";
import { useSearchParams } from "wouter";
import { apiRoot, call, isOperatorConsole, sharedApi, type Tenant } from "../api/clients";
import { StateBadge } from "../display/badges";
import { Mono } from "../display/Copy";
import { TwoLines } from "../display/DataTable";
import { DownloadButton } from "../display/DownloadButton";
import { PagedTable } from "../display/PagedTable";
import { Facts, Panel } from "../display/Panel";
import { TextLink } from "../display/TextLink";
import { humanise } from "../format/quantity";
import { formatClock, formatDate, formatUtcTime } from "../format/time";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { SearchInput } from "../forms/SearchInput";
import { Page } from "../shell/Page";

type Entry = Tenant<"AuditEntry">;

interface Filter {
  actor?: string;
  actor_kind?: Entry["actor_kind"];
  action?: string;
  resource?: string;
  outcome?: Entry["outcome"];
  org?: string;
  from?: string;
  to?: string;
}

const ACTOR_KINDS: Record<Entry["actor_kind"], string> = {
  user: isOperatorConsole ? "Customer" : "Member",
  key: "API key",
  staff: "Staff",
  operator_key: "Operator key",
  anonymous: "Not signed in",
};

/** The start of a day in the browser's zone, since the table shows times in that zone. */
function startOf(date: string, daysLater = 0): string | undefined {
  if (!/^[12]\d{3}-/.test(date)) return undefined;
  const time = new Date(`${date}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.toISOString();
}

function Filters({ filter, change }: { filter: Filter; change: (part: Filter) => void }) {
  const any = { value: "", label: "Any" };
  return (
    <>
      {isOperatorConsole && (
        <SearchInput
          size="xs"
          w={140}
          label="Organisation"
          defaultValue={filter.org}
          onSearch={(org) => change({ org })}
        />
      )}
      <SearchInput size="xs" w={150} label="Actor" onSearch={(actor) => change({ actor })} />
      <SearchInput size="xs" w={150} label="Action" onSearch={(action) => change({ action })} />
      <SearchInput
        size="xs"
        w={150}
        label="Resource id"
        defaultValue={filter.resource}
        onSearch={(resource) => change({ resource })}
      />
      <NativeSelect
        size="xs"
        label="Kind of actor"
        data={[any, ...Object.entries(ACTOR_KINDS).map(([value, label]) => ({ value, label }))]}
        onChange={({ target }) =>
          change({ actor_kind: (target.value || undefined) as Filter["actor_kind"] })
        }
      />
      <NativeSelect
        size="xs"
        label="Outcome"
        data={[
          any,
          ...["succeeded", "denied", "failed"].map((value) => ({ value, label: humanise(value) })),
        ]}
        onChange={({ target }) =>
          change({ outcome: (target.value || undefined) as Filter["outcome"] })
        }
      />
      <TextInput
        size="xs"
        type="date"
        label="From"
        onChange={({ target }) => change({ from: startOf(target.value) })}
      />
      <TextInput
        size="xs"
        type="date"
        label="To"
        onChange={({ target }) => change({ to: startOf(target.value, 1) })}
      />
    </>
  );
}

function Details({ entry }: { entry: Entry }) {
  const mono = (text: string) => text && <Mono>{text}</Mono>;
  return (
    <Facts
      facts={{
        Time: `${formatUtcTime(entry.at)} UTC`,
        Outcome: <StateBadge state={entry.outcome} />,
        Actor: `${entry.actor_name} (${ACTOR_KINDS[entry.actor_kind]})`,
        "Actor id": mono(entry.actor),
        Address: mono(entry.address),
        Organisation: isOperatorConsole && entry.org && (
          <TextLink href={`/customers/${entry.org}`}>{entry.org}</TextLink>
        ),
        Request: mono(entry.request),
        Resource: mono(entry.resource),
        Detail: mono(entry.detail),
        "Request id": mono(entry.request_id),
      }}
    />
  );
}

export default function AuditPage() {
  const [params] = useSearchParams();
  const [filter, change] = useSetState<Filter>({
    org: (isOperatorConsole && params.get("org")) || undefined,
    resource: params.get("resource") ?? undefined,
  });
  const filtered = Object.values(filter).some(Boolean);
  return (
    <Page
      title="Audit log"
      description={`Every change, and every time that staff looked at ${isOperatorConsole ? "a tenant’s" : "your"} resources.`}
      actions={
        <DownloadButton
          name="audit.csv"
          path={`${apiRoot}/v1/audit.csv`}
          query={{ ...filter, newest_first: "true" }}
        >
          Export CSV
        </DownloadButton>
      }
    >
      <Panel flush filters={<Filters filter={filter} change={change} />}>
        <PagedTable
          label="Audit log"
          queryKey={["audit", filter]}
          load={(page) =>
            call(
              sharedApi.GET("/v1/audit", {
                params: { query: { ...page, ...filter, newest_first: true } },
              }),
            )
          }
          rowKey={({ id }) => id}
          empty={{
            icon: ScrollText,
            title: filtered ? "Nothing matches these filters" : "Nothing has happened yet",
          }}
          columns={[
            {
              header: "Action",
              cell: ({ summary, resource }) => (
                <TwoLines under={resource && <Mono>{resource}</Mono>}>{summary}</TwoLines>
              ),
            },
            {
              header: "Actor",
              cell: ({ actor_name, actor_kind }) => (
                <TwoLines under={ACTOR_KINDS[actor_kind]}>{actor_name}</TwoLines>
              ),
            },
            { header: "Address", cell: ({ address }) => <Mono>{address}</Mono> },
            { header: "Outcome", cell: ({ outcome }) => <StateBadge state={outcome} /> },
            {
              header: "Time",
              kind: "number",
              cell: ({ at }) => <TwoLines under={formatDate(at)}>{formatClock(at)}</TwoLines>,
            },
            {
              header: "Details",
              kind: "actions",
              cell: (entry) => (
                <DialogButton {...ROW_BUTTON} label="Details" title={entry.summary} dialogSize="lg">
                  {() => <Details entry={entry} />}
                </DialogButton>
              ),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
