// The choice of light, dark or the system's scheme.
import { ActionIcon, Menu, useMantineColorScheme } from "@mantine/core";
import { Check, Monitor, Moon, Sun } from "lucide-react";

const SCHEMES = {
  light: { label: "Light", icon: <Sun size={16} /> },
  dark: { label: "Dark", icon: <Moon size={16} /> },
  auto: { label: "System", icon: <Monitor size={16} /> },
};

export function SchemeMenu() {
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <Menu position="bottom-end" width={150}>
      <Menu.Target>
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          aria-label={`Colour scheme: ${SCHEMES[colorScheme].label}`}
        >
          {SCHEMES[colorScheme].icon}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {(["light", "dark", "auto"] as const).map((scheme) => (
          <Menu.Item
            key={scheme}
            leftSection={SCHEMES[scheme].icon}
            rightSection={scheme === colorScheme && <Check size={14} />}
            onClick={() => setColorScheme(scheme)}
          >
            {SCHEMES[scheme].label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
