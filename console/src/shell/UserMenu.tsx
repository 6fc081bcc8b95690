// Who is signed in, with the way to their profile and the way out.
import { ActionIcon, Menu, Text } from "@mantine/core";
import { LogOut, UserRound } from "lucide-react";
import { Link, useLocation } from "wouter";
import { signOut, useSession } from "../accounts/session";
import { initialOf } from "../brand/BrandMark";
import { useAction } from "../forms/useAction";

export function UserMenu() {
  const { user } = useSession();
  const [, navigate] = useLocation();
  const leave = useAction(async () => {
    await signOut();
    navigate("/sign-in");
  });
  if (!user) return null;
  return (
    <Menu position="bottom-end" width={240}>
      <Menu.Target>
        <ActionIcon
          variant="light"
          radius="xl"
          size="lg"
          fz="sm"
          fw={650}
          aria-label="Account menu"
        >
          {initialOf(user.name || user.email)}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          <Text fw={600} c="var(--mantine-color-text)" truncate>
            {user.name}
          </Text>
          <Text size="xs" truncate>
            {user.email}
          </Text>
        </Menu.Label>
        <Menu.Divider />
        <Menu.Item component={Link} href="/profile" leftSection={<UserRound size={16} />}>
          Profile
        </Menu.Item>
        <Menu.Item leftSection={<LogOut size={16} />} onClick={() => leave.run()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
