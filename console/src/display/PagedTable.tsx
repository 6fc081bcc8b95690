// A table that reads a list from the server a page at a time.
import { Button, Group, Text } from "@mantine/core";
import { hashKey, keepPreviousData, useQuery, type QueryKey } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Paged } from "../api/clients";
import { DataTable, type TableProps } from "./DataTable";
import { Loaded } from "./states";

interface Props<Row> extends TableProps<Row> {
  /** Holds every filter. When it changes, the table goes back to its first page. */
  queryKey: QueryKey;
  load: (page: { after?: string; limit: number }) => Promise<Paged<Row>>;
  pageSize?: number;
  refreshMs?: number;
}

export function PagedTable<Row>({
  queryKey,
  load,
  pageSize = 25,
  refreshMs,
  ...table
}: Props<Row>) {
  const list = hashKey(queryKey);
  const [place, setPlace] = useState({ list, cursors: [] as string[] });
  const cursors = place.list === list ? place.cursors : [];
  const after = cursors.at(-1);

  const query = useQuery({
    queryKey: [...queryKey, "page", after],
    queryFn: () => load({ after, limit: pageSize }),
    placeholderData: keepPreviousData,
    refetchInterval: refreshMs,
  });
  const next = query.data?.next;

  function turnTo(cursors: string[]) {
    if (!query.isPlaceholderData) setPlace({ list, cursors });
  }

  return (
    <div aria-busy={query.isPlaceholderData}>
      <Loaded query={query} rows={4}>
        {(page) => <DataTable {...table} rows={page.items} />}
      </Loaded>
      {(after || next) && (
        <Group
          component="nav"
          aria-label={`${table.label} pages`}
          justify="space-between"
          px="md"
          py="xs"
          style={{ borderTop: "1px solid var(--line)" }}
        >
          <Text c="dimmed" aria-live="polite">
            Page {cursors.length + 1}
          </Text>
          <Group gap="xs">
            <Button
              variant="default"
              size="xs"
              leftSection={<ChevronLeft size={14} />}
              disabled={!after}
              onClick={() => turnTo(cursors.slice(0, -1))}
            >
              Previous
            </Button>
            <Button
              variant="default"
              size="xs"
              rightSection={<ChevronRight size={14} />}
              disabled={!next}
              onClick={() => next && turnTo([...cursors, next])}
            >
              Next
            </Button>
          </Group>
        </Group>
      )}
    </div>
  );
}
