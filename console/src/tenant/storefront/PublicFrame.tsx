// The head and foot of the pages that anyone may read.
import { Anchor, Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { HOME } from "../../accounts/destinations";
import { useSession } from "../../accounts/session";
import { BrandMark } from "../../brand/BrandMark";
import { useStorefront } from "../../brand/storefront";
import { TextLink } from "../../display/TextLink";
import { usePageTitle } from "../../shell/Page";
import { SchemeMenu } from "../../shell/SchemeMenu";
import classes from "./Storefront.module.css";

export function PublicFrame({ title, children }: { title: string; children: ReactNode }) {
  usePageTitle(title);
  const { user } = useSession();
  const { brand, sign_up } = useStorefront();
  return (
    <div className={classes.frame}>
      <header className={classes.bar}>
        <Link href="/">
          <BrandMark />
        </Link>
        <Group gap="xs" wrap="nowrap" flex="none">
          <SchemeMenu />
          <Button component={Link} href={user ? HOME : "/sign-in"} variant="default">
            {user ? "Console" : "Sign in"}
          </Button>
          {!user && sign_up !== "closed" && (
            <Button component={Link} href="/sign-up" visibleFrom="xs">
              Sign up
            </Button>
          )}
        </Group>
      </header>
      <main>{children}</main>
      <footer className={classes.foot}>
        <Group justify="space-between">
          <span>{brand.legal_name ?? brand.name}</span>
          <Group gap="lg">
            {brand.support_email && (
              <Anchor href={`mailto:${brand.support_email}`}>{brand.support_email}</Anchor>
            )}
            {brand.terms && <TextLink href="/terms">Terms</TextLink>}
            <TextLink href="/api-docs">API reference</TextLink>
          </Group>
        </Group>
      </footer>
    </div>
  );
}
