// The head and foot of the pages that anyone may read.
import { Anchor, Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useSession } from "../../accounts/session";
import { useStorefront } from "../../brand/storefront";
import { TextLink } from "../../display/TextLink";
import { usePageTitle } from "../../shell/Page";
import { PublicHeader } from "../../shell/PublicHeader";
import classes from "./Storefront.module.css";

export function PublicFrame({ title, children }: { title: string; children: ReactNode }) {
  usePageTitle(title);
  const { user } = useSession();
  const { brand, sign_up } = useStorefront();
  return (
    <div className={classes.frame}>
      <PublicHeader className={classes.bar}>
        {!user && sign_up !== "closed" && (
          <Button component={Link} href="/sign-up" visibleFrom="xs">
            Sign up
          </Button>
        )}
      </PublicHeader>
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
