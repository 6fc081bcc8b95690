// Leases, newest first, kept up to date.
import { Badge, Group, Text } from "@mantine/core";
import { call, isOperatorConsole, sharedApi } from "../api/clients";
import { Simulated, StateBadge } from "../display/badges";
import { TwoLines } from "../display/DataTable";
import { PagedTable } from "../display/PagedTable";
import type { EmptyProps } from "../display/states";
import { TextLink } from "../display/TextLink";
import { When } from "../display/When";
import { formatDuration } from "../format/time";
import { useProjects } from "../members/projects";
import { CLASS_NAMES } from "./isolation";
import {
  describeGpus,
  describeNext,
  describeRental,
  hourlyCost,
  isBooked,
  noticeOf,
  type Lease,
  type LeaseState,
} from "./lease";
import { LeaseBadge } from "./LeaseBadge";
import { PRODUCT_NAMES } from "./products";

export interface LeaseFilter {
  live?: boolean;
  search?: string;
  state?: LeaseState;
  project?: string;
  org?: string;
  node?: string;
}

function State({ lease }: { lease: Lease }) {
  const next = describeNext(lease);
  return (
    <>
      <Group gap={6}>
        <LeaseBadge lease={lease} />
        {isBooked(lease) && lease.booking?.risk && <StateBadge state="at_risk" color="yellow" />}
        {noticeOf(lease) && <StateBadge state="on_notice" color="yellow" />}
      </Group>
      {next && (
        <Text size="xs" c="dimmed" mt={2}>
          {next}
        </Text>
      )}
    </>
  );
}

export function LeaseTable({
  filter,
  empty,
  pageSize,
}: {
  filter: LeaseFilter;
  empty: EmptyProps;
  pageSize?: number;
}) {
  const { projects, nameOf } = useProjects();
  return (
    <PagedTable
      label="Leases"
      queryKey={["leases", filter, pageSize]}
      load={(page) =>
        call(
          sharedApi.GET("/v1/leases", {
            params: { query: { ...page, ...filter, newest_first: true } },
          }),
        )
      }
      pageSize={pageSize}
      // Each read by staff is an entry in the audit log.
      refreshMs={isOperatorConsole ? undefined : 5000}
      rowKey={({ id }) => id}
      empty={empty}
      columns={[
        {
          header: "Lease",
          cell: ({ id, name, image }) => (
            <TwoLines under={image}>
              <TextLink href={`/leases/${id}`}>{name}</TextLink>
            </TwoLines>
          ),
        },
        { header: "State", cell: (lease) => <State lease={lease} /> },
        isOperatorConsole &&
          !filter.org && {
            header: "Customer",
            cell: ({ org, organisation }) => (
              <TextLink href={`/customers/${org}`}>{organisation}</TextLink>
            ),
          },
        projects.length > 1 && { header: "Project", cell: ({ project }) => nameOf(project) },
        {
          header: "GPUs",
          cell: (lease) => (
            <Group gap={6} display="inline-flex">
              {describeGpus(lease)}
              {lease.share && (
                <Badge component="span" color="gray">
                  {CLASS_NAMES[lease.isolation]}
                </Badge>
              )}
              {lease.machine && (
                <Badge component="span" color="gray">
                  {PRODUCT_NAMES[lease.product]}
                </Badge>
              )}
              {lease.simulated && <Simulated />}
            </Group>
          ),
        },
        {
          header: "Per hour",
          kind: "number",
          cell: (lease) => (
            <>
              {hourlyCost(lease)}
              <Text size="xs" c="dimmed">
                {describeRental(lease)}
              </Text>
            </>
          ),
        },
        {
          header: "Billed time",
          kind: "number",
          cell: ({ billed_seconds }) => formatDuration(billed_seconds),
        },
        { header: "Ordered", kind: "number", cell: ({ created_at }) => <When time={created_at} /> },
      ]}
    />
  );
}
