// A page's tabs. The open one is kept in the address.
import { Stack, Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useFilters } from "../forms/filters";

interface Section {
  id: string;
  label: string;
  content: ReactNode;
}

export function Sections({ sections: given }: { sections: [Section, ...(Section | false)[]] }) {
  const first = given[0].id;
  const sections = given.filter((section) => section !== false);
  const [{ tab }, setFilters] = useFilters({ tab: first });
  return (
    // A closed tab reads nothing, since each read by staff is an entry in the audit log.
    <Tabs
      keepMounted={false}
      activateTabWithKeyboard={false}
      value={sections.some(({ id }) => id === tab) ? tab : first}
      onChange={(tab) => tab && setFilters({ tab })}
    >
      <Tabs.List mb="lg">
        {sections.map(({ id, label }) => (
          <Tabs.Tab key={id} value={id}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {sections.map(({ id, content }) => (
        <Tabs.Panel key={id} value={id}>
          <Stack gap="lg">{content}</Stack>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
