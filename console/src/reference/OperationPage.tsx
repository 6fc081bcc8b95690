// One operation: who may call it, what it takes, what it gives, and an example.
import { Stack, Text } from "@mantine/core";
import { useEffect } from "react";
import { CopyBlock, CopyButton, Mono } from "../display/Copy";
import { Facts, Panel } from "../display/Panel";
import { Page } from "../shell/Page";
import { curlCommand } from "./curl";
import {
  credentialOf,
  type Content,
  type Operation,
  type Records,
  type Reference,
} from "./document";
import { Fields } from "./Fields";
import { Note } from "../display/Note";
import classes from "./Reference.module.css";
import { RouteName } from "./RouteName";
import { fieldsOf, typeName } from "./schemas";
import { subjectOf } from "./subjects";

const CALLERS = {
  none: "None.",
  optional: "An API key or a browser's session, though some callers need neither.",
  key: "An API key, or a browser's session.",
  session: "A browser's session. A key will not do.",
};

const PLACES = { path: "Path", query: "Query", header: "Headers" };

interface BodyProps {
  title: string;
  content?: Content;
  records: Records;
  inReply?: boolean;
}

function Body({ title, content = {}, ...context }: BodyProps) {
  const [type] = Object.keys(content);
  const schema = content[type ?? ""]?.schema ?? {};
  const fields = fieldsOf(schema, context.records);
  if (fields.length === 0) {
    return (
      <Panel title={title}>
        <Text c="dimmed">{type ? <Mono>{type}</Mono> : "It has no body."}</Text>
      </Panel>
    );
  }
  return (
    <Panel title={title} description={`${typeName(schema)}, as ${type}`} flush>
      <Fields fields={fields} {...context} />
    </Panel>
  );
}

interface Props {
  operation: Operation;
  reference: Reference;
}

export function OperationPage({ operation, reference }: Props) {
  const { operationId, summary, description, parameters, requestBody, responses } = operation;
  const { records } = reference;
  const subject = subjectOf(operation);
  useEffect(() => {
    scrollTo(0, 0);
    document.querySelector("main")?.focus({ preventScroll: true });
  }, []);

  return (
    <Page
      title={summary}
      badges={<CopyButton what="link" value={`${location.origin}/api-docs/${operationId}`} />}
      description={<RouteName operation={operation} />}
      back={{ href: `/api-docs?${new URLSearchParams({ subject })}`, label: subject }}
    >
      <div className={classes.operation}>
        <Stack gap={20} className={classes.calling}>
          <Panel title="Calling it">
            <Facts
              facts={{
                Credentials: CALLERS[credentialOf(operation)],
                Access: description && <Note>{description}</Note>,
                "Operation id": <Mono>{operationId}</Mono>,
              }}
            />
          </Panel>
          {"101" in responses ? (
            <Panel title="Example" description="This route opens a WebSocket.">
              <CopyBlock
                what="address"
                value={location.origin.replace(/^http/, "ws") + operation.path}
              />
            </Panel>
          ) : (
            <Panel
              title="Example"
              description="Replace the capitals, and add the fields that you need."
            >
              <CopyBlock what="curl command" value={curlCommand(operation, reference)} />
            </Panel>
          )}
        </Stack>
        <Stack gap={20}>
          {Object.entries(PLACES).map(([place, title]) => {
            const fields = parameters.filter((parameter) => parameter.in === place);
            return (
              fields.length > 0 && (
                <Panel key={place} title={title} flush>
                  <Fields fields={fields} records={records} />
                </Panel>
              )
            );
          })}
          {requestBody && <Body title="Request" content={requestBody.content} records={records} />}
          {Object.entries(responses).map(([status, reply]) => (
            <Body
              key={status}
              title={status === "default" ? "Errors" : `Reply: ${status} ${reply.description}`}
              content={reply.content}
              records={records}
              inReply
            />
          ))}
        </Stack>
      </div>
    </Page>
  );
}
