// The cards that pages are made of.
import { Group, Text, Title } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./Panel.module.css";

interface PanelProps {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** A row of filters above the content. */
  filters?: ReactNode;
  /** No padding, for a table. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, description, actions, filters, flush, children }: PanelProps) {
  return (
    <section className={classes.panel}>
      {title && (
        <div className={classes.head}>
          <div className={classes.heading}>
            <Title order={2}>{title}</Title>
            {description && <Text c="dimmed">{description}</Text>}
          </div>
          {actions && <Group gap="xs">{actions}</Group>}
        </div>
      )}
      {filters && <div className={classes.filters}>{filters}</div>}
      <div className={flush ? undefined : classes.body}>{children}</div>
    </section>
  );
}

interface StatProps {
  label: string;
  value: ReactNode;
  note?: ReactNode;
  icon?: LucideIcon;
}

export function Stat({ label, value, note, icon: Icon }: StatProps) {
  return (
    <div className={`${classes.panel} ${classes.body}`}>
      <Group justify="space-between" c="dimmed" wrap="nowrap" gap={4}>
        <Text fw={500}>{label}</Text>
        {Icon && <Icon size={16} />}
      </Group>
      <div className={classes.figure}>{value}</div>
      {note && (
        <Text component="div" size="xs" c="dimmed">
          {note}
        </Text>
      )}
    </div>
  );
}

export function Stats({ children }: { children: ReactNode }) {
  return <div className={classes.stats}>{children}</div>;
}

/** Names and values. A fact whose value is null, false or empty is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  const shown = Object.entries(facts).filter(([, value]) => value || value === 0);
  return (
    <dl className={classes.facts}>
      {shown.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A wide column and a narrow one, which stack on a small screen. */
export function Columns({ children, aside }: { children: ReactNode; aside: ReactNode }) {
  return (
    <div className={classes.columns}>
      <div>{children}</div>
      <div>{aside}</div>
    </div>
  );
}
