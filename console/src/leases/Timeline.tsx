// What has happened to a lease, newest first.
import { Button, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call, sharedApi, type Tenant } from "../api/clients";
import { sentence } from "../api/problem";
import { stateColour } from "../display/badges";
import { Loaded } from "../display/states";
import { humanise } from "../format/quantity";
import { formatExactTime } from "../format/time";
import classes from "./Timeline.module.css";

export function Timeline({ entries }: { entries: Tenant<"TimelineEntry">[] }) {
  if (entries.length === 0) return <Text c="dimmed">Nothing has happened yet.</Text>;
  return (
    <div className={classes.scroller} role="region" aria-label="Timeline entries" tabIndex={0}>
      <ol className={classes.timeline}>
        {entries
          .toSorted((a, b) => b.number - a.number)
          .map(({ number, at, state, message }) => (
            <li key={number}>
              <span
                className={classes.point}
                style={{ background: `var(--mantine-color-${stateColour(state)}-5)` }}
              />
              <Text>{sentence(message)}</Text>
              <Text size="xs" c="dimmed">
                {humanise(state)} · <time dateTime={at}>{formatExactTime(at)}</time>
              </Text>
            </li>
          ))}
      </ol>
    </div>
  );
}

const AT_FIRST = 50;

/** The newest entries, newest first. They are read again whenever the lease's revision changes. */
export function useTimeline(lease: Tenant<"Lease">, limit = AT_FIRST) {
  return useQuery({
    queryKey: ["timeline", lease.id, lease.revision, limit],
    queryFn: () =>
      call(
        sharedApi.GET("/v1/leases/{id}/timeline", {
          params: { path: { id: lease.id }, query: { limit, newest_first: true } },
        }),
      ),
    placeholderData: keepPreviousData,
  });
}

export function LeaseTimeline({ lease }: { lease: Tenant<"Lease"> }) {
  const [limit, setLimit] = useState(AT_FIRST);
  const query = useTimeline(lease, limit);
  return (
    <Loaded query={query}>
      {({ items, next }) => (
        <>
          <Timeline entries={items} />
          {next && limit < 1000 && (
            <Button variant="subtle" size="compact-sm" mt="sm" onClick={() => setLimit(1000)}>
              Show older
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}
