// What the server made of a file: its rows, or its problems.
import { Alert, List } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { StateBadge } from "../../display/badges";
import { DataTable, TwoLines } from "../../display/DataTable";

type Row = Operator<"ImportedRow">;

const ACTIONS: Record<Row["action"], { label: string; color: string }> = {
  create: { label: "New", color: "green" },
  change: { label: "Changed", color: "blue" },
  keep: { label: "Unchanged", color: "gray" },
};

export function countRows(rows: Row[]): string {
  return Object.entries(ACTIONS)
    .map(([action, { label }]) => {
      return `${rows.filter((row) => row.action === action).length} ${label.toLowerCase()}`;
    })
    .join(", ");
}

interface RemarksProps {
  title: string;
  color: string;
  lines: string[];
  children?: ReactNode;
}

export function Remarks({ lines, children, ...alert }: RemarksProps) {
  return (
    <Alert icon={<CircleAlert size={18} />} {...alert}>
      <List size="sm" spacing={4} listStyleType="disc" style={{ overflowWrap: "anywhere" }}>
        {lines.map((line, index) => (
          <List.Item key={index}>{sentence(line.trim())}</List.Item>
        ))}
      </List>
      {children}
    </Alert>
  );
}

export function Rows({ rows }: { rows: Row[] }) {
  return (
    <DataTable
      label="Rows"
      rows={rows.map((row, index) => ({ ...row, index }))}
      rowsAtATime={50}
      rowKey={({ index }) => index}
      empty={{ title: "The file has no rows" }}
      columns={[
        {
          header: "Name",
          cell: ({ name, row }) => <TwoLines under={`Row ${row}`}>{name}</TwoLines>,
        },
        {
          header: "Result",
          cell: ({ action }) => <StateBadge state={action} {...ACTIONS[action]} />,
        },
        { header: "Read as", cell: ({ detail }) => detail },
      ]}
    />
  );
}
