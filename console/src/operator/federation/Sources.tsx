// The operators whose spare GPUs are sold here.
import { Group, Text } from "@mantine/core";
import { Waypoints } from "lucide-react";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { Allowed } from "../controls/Allowed";
import { LIVE_MS, useSources } from "../queries";
import { AddSource } from "./SourceForms";
import { SourcePanel } from "./SourcePanel";

export function Sources() {
  const query = useSources(3 * LIVE_MS);
  return (
    <>
      <Group justify="space-between">
        <Text c="dimmed">Other operators, whose spare GPUs you sell at a markup.</Text>
        <Allowed to="administer_cloud">
          <AddSource />
        </Allowed>
      </Group>
      <Loaded query={query}>
        {(sources) =>
          sources.length > 0 ? (
            sources.map((source) => <SourcePanel key={source.org} source={source} />)
          ) : (
            <Panel flush>
              <Empty
                icon={Waypoints}
                title="No sources"
                text="Ask another operator to make you its partner, and add it with the key that it gives you."
              />
            </Panel>
          )
        }
      </Loaded>
    </>
  );
}
