// A screen inside the shell: its title, its actions and its panels.
import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isOperatorConsole } from "../api/clients";
import { useStorefront } from "../brand/storefront";

export function usePageTitle(title: string) {
  const { brand } = useStorefront();
  useDocumentTitle(`${title} · ${brand.name}${isOperatorConsole ? " operator" : ""}`);
}

interface Props {
  title: string;
  /** Shown beside the title. */
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  back?: { href: string; label: string };
  children: ReactNode;
}

export function Page({ title, badges, description, actions, back, children }: Props) {
  usePageTitle(title);
  return (
    <Stack gap={20}>
      <div className="screen-only">
        {back && (
          <Anchor
            component={Link}
            href={back.href}
            c="dimmed"
            fz="sm"
            mb={4}
            display="inline-flex"
            style={{ alignItems: "center", gap: 2 }}
          >
            <ChevronLeft size={14} /> {back.label}
          </Anchor>
        )}
        <Group justify="space-between" align="flex-start" gap="sm">
          <div style={{ flex: "1 1 16rem", minWidth: 0 }}>
            <Group gap="sm" style={{ rowGap: 4 }}>
              <Title order={1}>{title}</Title>
              {badges}
            </Group>
            {description && (
              <Text component="div" c="dimmed" mt={2}>
                {description}
              </Text>
            )}
          </div>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
      </div>
      {children}
    </Stack>
  );
}
