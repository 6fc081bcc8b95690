// The head of a page that anyone may read. Its children follow the button that leads in.
import { Button, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { HOME } from "../accounts/destinations";
import { useSession } from "../accounts/session";
import { BrandMark } from "../brand/BrandMark";
import { SchemeMenu } from "./SchemeMenu";

export function PublicHeader(props: { className?: string; children?: ReactNode }) {
  const { user } = useSession();
  return (
    <header className={props.className}>
      <Link href="/">
        <BrandMark />
      </Link>
      <Group gap="xs" wrap="nowrap" flex="none">
        <SchemeMenu />
        <Button component={Link} href={user ? HOME : "/sign-in"} variant="default">
          {user ? "Console" : "Sign in"}
        </Button>
        {props.children}
      </Group>
    </header>
  );
}
