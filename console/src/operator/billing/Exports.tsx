// The files that an accountant takes.
import { Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { DownloadButton } from "../../display/DownloadButton";
import { Panel } from "../../display/Panel";
import { usePeriod } from "../controls/period";
import { CustomerPicker } from "../customers/CustomerPicker";

const FILES = [
  {
    name: "invoices.csv",
    title: "Invoice register",
    text: "The period’s invoices and credit notes, with their tax.",
  },
  {
    name: "ledger.csv",
    title: "Ledger",
    text: "The period’s double-entry postings, with each day’s usage summed.",
  },
];

export function Exports() {
  const { span, picker } = usePeriod("This month");
  const [org, setOrg] = useState("");
  return (
    <Panel
      title="Exports"
      description="CSV files for your accounts. Each invoice’s own page has its PDF and FOCUS files."
      filters={
        <>
          {picker}
          <CustomerPicker
            label="Customer"
            size="xs"
            placeholder="All customers"
            value={org}
            onChange={setOrg}
          />
        </>
      }
    >
      <Stack>
        {FILES.map(({ name, title, text }) => (
          <Group key={name} justify="space-between" gap="xs">
            <div>
              <Text fw={550}>{title}</Text>
              <Text c="dimmed">{text}</Text>
            </div>
            <DownloadButton name={name} path={`/operator/v1/${name}`} query={{ ...span, org }}>
              {`Download ${title.toLowerCase()}`}
            </DownloadButton>
          </Group>
        ))}
      </Stack>
    </Panel>
  );
}
