// The volumes, private network, public address and security groups of an order.
import { Checkbox, NativeSelect, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { usePriceOf } from "../../billing/services";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import type { ApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { GroupChoices } from "../networks/GroupChoices";
import { useNetworks } from "../queries";
import { MountFields } from "../storage/MountFields";
import type { Offer } from "../storefront/offers";
import { choosesAddress, type Draft } from "./order";

export function FittingsPanel({ form, offer }: { form: ApiForm<Draft>; offer: Offer | undefined }) {
  const { project, volumes, network, public_address, security_groups } = form.values;
  const price = usePriceOf()("public_addresses");
  const isMetal = offer?.product === "metal";
  return (
    <Panel title={isMetal ? "Network" : "Storage and network"}>
      <Stack>
        {isMetal ? (
          <Text c="dimmed">
            A server has an address of its own, with every port open, and only its own drives.
          </Text>
        ) : (
          <MountFields
            form={form}
            project={project}
            mounts={volumes}
            onChange={(volumes) => form.setValues({ volumes })}
          />
        )}
        <Loaded query={useNetworks()} rows={1}>
          {(all) => {
            const networks = all.filter((each) => each.project === project);
            if (networks.length === 0) return null;
            return (
              <SimpleGrid cols={{ base: 1, xs: 2 }}>
                <NativeSelect
                  label="Private network"
                  description="It cannot join one later."
                  data={[
                    { value: "", label: "None" },
                    ...networks.map(({ name, range }) => ({
                      value: name,
                      label: `${name} (${range})`,
                    })),
                  ]}
                  {...form.getInputProps("network")}
                />
                {choosesAddress(form.values, offer) && (
                  <TextInput
                    label="Address there"
                    placeholder="Any free one"
                    {...VERBATIM}
                    {...form.getInputProps("network_address")}
                  />
                )}
              </SimpleGrid>
            );
          }}
        </Loaded>
        {!isMetal && (
          <Checkbox
            label="Give it a public address"
            description={`Its own until the lease ends. SSH works without one.${price ? ` ${price}.` : ""}`}
            {...form.getInputProps("public_address", { type: "checkbox" })}
          />
        )}
        {!isMetal && (network || public_address || security_groups.length > 0) && (
          <GroupChoices project={project} {...form.getInputProps("security_groups")} />
        )}
      </Stack>
    </Panel>
  );
}
