// An operation's method and path.
import { Badge } from "@mantine/core";
import type { Operation } from "./document";
import classes from "./Reference.module.css";

const COLOURS: Record<string, string> = { GET: "blue", POST: "green", DELETE: "red" };

export function RouteName({ operation: { method, path } }: { operation: Operation }) {
  return (
    <span className={classes.route}>
      <Badge component="span" color={COLOURS[method] ?? "yellow"} w={66} flex="none">
        {method}
      </Badge>{" "}
      <code>{path}</code>
    </span>
  );
}
