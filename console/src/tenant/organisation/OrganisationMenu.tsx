// The organisation that the console acts in, and the way to the person's others.
import { Button, Group, Menu, Text } from "@mantine/core";
import { Building2, Check, ChevronsUpDown } from "lucide-react";
import { useLocation } from "wouter";
import { HOME } from "../../accounts/destinations";
import { switchOrganisation, useSession } from "../../accounts/session";
import { useAction } from "../../forms/useAction";

export function OrganisationMenu() {
  const { organisation, organisations } = useSession();
  const [, navigate] = useLocation();
  const change = useAction((id: string) => {
    // The screen in view may be of something that the other organisation cannot see.
    navigate(HOME);
    return switchOrganisation(id);
  });
  if (!organisation) return null;

  const name = (
    <Text component="span" fw={600} truncate>
      {organisation.name}
    </Text>
  );
  if (organisations.length < 2) {
    return (
      <Group gap={8} wrap="nowrap" miw={0}>
        <Building2 size={16} style={{ flex: "none" }} />
        {name}
      </Group>
    );
  }
  return (
    <Menu position="bottom-start" width={260}>
      <Menu.Target>
        <Button
          variant="default"
          px="sm"
          aria-label={`Organisation: ${organisation.name}`}
          rightSection={<ChevronsUpDown size={14} />}
        >
          {name}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {organisations.map(({ id, name }) => (
          <Menu.Item
            key={id}
            rightSection={id === organisation.id && <Check size={14} />}
            onClick={() => change.run(id)}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
