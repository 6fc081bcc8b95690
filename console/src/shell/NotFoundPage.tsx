// For a path that no screen has.
import { Button } from "@mantine/core";
import { Compass } from "lucide-react";
import { Link } from "wouter";
import { HOME } from "../accounts/destinations";
import { Panel } from "../display/Panel";
import { Empty } from "../display/states";
import { Page } from "./Page";

export function NotFoundPage() {
  return (
    <Page title="Page not found">
      <Panel>
        <Empty
          icon={Compass}
          title="There is nothing at this address"
          text="The link may be mistyped or out of date."
          action={
            <Button component={Link} href={HOME} variant="default">
              Go to the overview
            </Button>
          }
        />
      </Panel>
    </Page>
  );
}
