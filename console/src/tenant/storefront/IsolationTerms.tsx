// What an isolation class gives a customer alone, and what it leaves shared.
import { Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { ShieldCheck, UsersRound } from "lucide-react";
import type { ReactNode } from "react";
import type { Offer } from "./offers";

function Items({ title, items, icon }: { title: string; items: string[]; icon: ReactNode }) {
  if (items.length === 0) return null;
  return (
    <div>
      <Text fw={600} mb={8}>
        {title}
      </Text>
      <Stack component="ul" aria-label={title} gap={8} m={0} p={0}>
        {items.map((item) => (
          <Group component="li" key={item} gap={10} wrap="nowrap" align="flex-start">
            <span style={{ display: "flex", marginTop: 2 }}>{icon}</span>
            <Text>{item}</Text>
          </Group>
        ))}
      </Stack>
    </div>
  );
}

export function IsolationTerms({ offer }: { offer: Offer }) {
  const terms = offer.isolation_terms;
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="lg">
      <Items
        title="Yours alone"
        items={terms.yours_alone}
        icon={<ShieldCheck size={16} color="var(--mantine-color-green-text)" />}
      />
      <Items
        title={offer.isolation === "team" ? "Shared" : "Shared with other customers"}
        items={terms.shared}
        icon={<UsersRound size={16} color="var(--mantine-color-dimmed)" />}
      />
    </SimpleGrid>
  );
}
