// A link to another screen of the console.
import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";

/** Within a sentence it is underlined, so that colour is not all that marks it. */
export function TextLink({
  href,
  inline,
  children,
}: {
  href: string;
  inline?: boolean;
  children: ReactNode;
}) {
  return (
    <Anchor component={Link} href={href} underline={inline ? "always" : "hover"}>
      {children}
    </Anchor>
  );
}
