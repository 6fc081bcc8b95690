// A screen with one small job, outside the shell: signing in and the like.
import { Paper, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { Link } from "wouter";
import { BrandMark } from "../brand/BrandMark";
import { usePageTitle } from "./Page";
import { SchemeMenu } from "./SchemeMenu";
import classes from "./Shell.module.css";

interface Props {
  title: string;
  icon?: LucideIcon;
  intro?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

export function CardPage({ title, icon: Icon, intro, footer, children }: Props) {
  usePageTitle(title);
  const card = useRef<HTMLDivElement>(null);

  // One step replaces another in place, taking the focused button with it.
  useEffect(() => {
    const find = (selector: string) => card.current?.querySelector<HTMLElement>(selector);
    (find("[data-autofocus]") ?? find("h1"))?.focus();
  }, [title]);

  return (
    <div className={classes.cardPage}>
      <header className={classes.cardHeader}>
        <Link href="/" className={classes.home}>
          <BrandMark />
        </Link>
        <SchemeMenu />
      </header>
      <main className={classes.card}>
        <Paper ref={card} withBorder shadow="xs" radius="lg" className={classes.cardBody}>
          <Stack gap="md">
            {Icon && (
              <ThemeIcon variant="light" size={44} radius="xl">
                <Icon size={22} />
              </ThemeIcon>
            )}
            <div>
              <Title order={1} tabIndex={-1}>
                {title}
              </Title>
              {intro && (
                <Text c="dimmed" mt={4}>
                  {intro}
                </Text>
              )}
            </div>
            {children}
          </Stack>
        </Paper>
        {footer && (
          <Text c="dimmed" ta="center" mt="lg" px="sm">
            {footer}
          </Text>
        )}
      </main>
    </div>
  );
}
