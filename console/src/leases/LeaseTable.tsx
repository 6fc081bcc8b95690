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
import { describeGpus, describeRental, hourlyCost, type LeaseState } from "./lease";

export interface LeaseFilter {
  live?: boolean;
  search?: string;
  state?: LeaseState;
  project?: string;
  org?: string;
  node?: string;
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
        { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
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
