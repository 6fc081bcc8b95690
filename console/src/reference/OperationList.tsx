// Every operation, under its subject, with a search box.
import { Anchor, Stack, Text } from "@mantine/core";
import { SearchX } from "lucide-react";
import { Link } from "wouter";
import { Panel } from "../display/Panel";
import { Empty } from "../display/states";
import { SearchFilter, useFilters } from "../forms/filters";
import { Page } from "../shell/Page";
import type { Reference } from "./document";
import classes from "./Reference.module.css";
import { RouteName } from "./RouteName";
import { bySubject, matching, subjectOf } from "./subjects";

export function OperationList({ reference }: { reference: Reference }) {
  const [{ search, subject }, change] = useFilters({ search: "", subject: "" });
  const { operations, version } = reference;
  const shown = matching(operations, search).filter(
    (operation) => !subject || subjectOf(operation) === subject,
  );
  const subjects = bySubject(operations).map(([name]) => name);

  return (
    <Page
      title="API reference"
      description={
        <>
          Version {version}. Programs can read the same in the{" "}
          <Anchor href="/openapi.json" underline="always">
            OpenAPI document
          </Anchor>
          .
        </>
      }
    >
      <div className={classes.list}>
        <nav aria-label="Subjects" className={classes.subjects}>
          {["", ...subjects].map((name) => (
            <Link
              key={name}
              href={name ? `/api-docs?${new URLSearchParams({ subject: name })}` : "/api-docs"}
              aria-current={name === subject ? "page" : undefined}
              onClick={() => scrollTo(0, 0)}
            >
              {name || "Everything"}
            </Link>
          ))}
        </nav>
        <Stack gap="md">
          <Stack gap={6}>
            <SearchFilter
              label="Search the routes"
              placeholder="A path, a summary or a permission"
              value={search}
              onChange={(search) => change({ search, subject: "" })}
            />
            <Text role="status" c="dimmed" size="xs">
              {shown.length} of {operations.length} routes
            </Text>
          </Stack>
          {shown.length === 0 && <Empty icon={SearchX} title="No route matches" />}
          {bySubject(shown).map(([name, members]) => (
            <Panel key={name} title={name} flush>
              <ul className={classes.operations}>
                {members.map((operation) => (
                  <li key={operation.operationId}>
                    <Link href={`/api-docs/${operation.operationId}`}>
                      <RouteName operation={operation} /> <span>{operation.summary}</span>
                    </Link>
                  </li>
                ))}
              </ul>
            </Panel>
          ))}
        </Stack>
      </div>
    </Page>
  );
}
