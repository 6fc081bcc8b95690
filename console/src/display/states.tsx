// What a screen shows while it has nothing to show: loading, empty, or failed.
import { Button, Skeleton, Stack, Text, ThemeIcon, VisuallyHidden } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Inbox, Lock, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { retryFailed } from "../api/cache";
import { describeError, hasStatus } from "../api/problem";

export function Loading({ rows = 3 }: { rows?: number }) {
  return (
    <Stack gap="sm" p="md" role="status">
      <VisuallyHidden>Loading…</VisuallyHidden>
      {Array.from({ length: rows }, (_, row) => (
        <Skeleton key={row} height={20} width={`${100 - (row % 3) * 14}%`} />
      ))}
    </Stack>
  );
}

export interface EmptyProps {
  title: string;
  text?: ReactNode;
  icon?: LucideIcon;
  action?: ReactNode;
  color?: string;
}

export function Empty({ title, text, icon: Icon = Inbox, action, color = "gray" }: EmptyProps) {
  return (
    <Stack align="center" gap={6} px="md" py={40} ta="center">
      <ThemeIcon variant="light" color={color} size={44} radius="xl" mb={6}>
        <Icon size={20} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      {text && (
        <Text c="dimmed" maw={440}>
          {text}
        </Text>
      )}
      {action && <div style={{ marginTop: 10 }}>{action}</div>}
    </Stack>
  );
}

export function Failed({ error, retry }: { error: unknown; retry?: () => void }) {
  const text = describeError(error);
  const again = retry && (
    <Button variant="default" onClick={retry}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      {hasStatus(error, 403) ? (
        <Empty icon={Lock} title="You do not have access to this" text={text} />
      ) : hasStatus(error, 404) ? (
        <Empty icon={SearchX} title="Not found" text={text} />
      ) : (
        <Empty
          icon={CircleAlert}
          color="red"
          title="This could not be loaded"
          text={text}
          action={again}
        />
      )}
    </div>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  rows?: number;
  children: (data: Data) => ReactNode;
}

/** Data that has loaded stays on screen if a later refresh fails, unless access to it has gone. */
export function Loaded<Data>({ query, rows, children }: LoadedProps<Data>) {
  if (query.data !== undefined && !hasStatus(query.error, 403, 404)) return children(query.data);
  if (query.error) return <Failed error={query.error} retry={() => void retryFailed()} />;
  return <Loading rows={rows} />;
}
