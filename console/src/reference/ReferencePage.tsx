// The API reference of the listener that served this page. Anyone may read it.
import { useQuery } from "@tanstack/react-query";
import { useParams } from "wouter";
import { Loaded } from "../display/states";
import { Page } from "../shell/Page";
import { PublicHeader } from "../shell/PublicHeader";
import { referenceQuery, type Reference } from "./document";
import { OperationList } from "./OperationList";
import { OperationPage } from "./OperationPage";
import classes from "./Reference.module.css";

function Contents({ reference }: { reference: Reference }) {
  const { id } = useParams<{ id?: string }>();
  if (!id) return <OperationList reference={reference} />;
  const operation = reference.operations.find(({ operationId }) => operationId === id);
  if (operation) return <OperationPage key={id} operation={operation} reference={reference} />;
  return (
    <Page title="No such operation" back={{ href: "/api-docs", label: "API reference" }}>
      This server has no operation named {id}.
    </Page>
  );
}

export default function ReferencePage() {
  const query = useQuery(referenceQuery);
  return (
    <div className={classes.frame}>
      <PublicHeader />
      <main tabIndex={-1}>
        <Loaded query={query} rows={8}>
          {(reference) => <Contents reference={reference} />}
        </Loaded>
      </main>
    </div>
  );
}
