// What each class of storage promises, and what it costs.
import { SimpleGrid } from "@mantine/core";
import { usePriceOf } from "../billing/services";
import { StateBadge } from "../display/badges";
import { Facts, Panel } from "../display/Panel";
import { Loaded } from "../display/states";
import { hasBackupStore, STORAGE_CLASSES, useStorageClasses } from "./classes";

export function ClassCards() {
  const priceOf = usePriceOf();
  return (
    <Loaded query={useStorageClasses()} rows={6}>
      {(classes) => (
        <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
          {classes.map(({ id, available, durability, backup, encryption }) => {
            const { name, purpose, service } = STORAGE_CLASSES[id];
            return (
              <Panel
                key={id}
                title={name}
                description={purpose}
                actions={<StateBadge state={available ? "available" : "not_available"} />}
              >
                <Facts
                  facts={{
                    Durability: durability,
                    Backup: backup,
                    Encryption: encryption,
                    Price: service ? priceOf(service) : "Set by each offer",
                    "Snapshot price": id === "block" && priceOf("snapshots"),
                    "Backup price": id === "block" && hasBackupStore(classes) && priceOf("backups"),
                  }}
                />
              </Panel>
            );
          })}
        </SimpleGrid>
      )}
    </Loaded>
  );
}
