// The questions to settle before a launch, as the server answers them now.
import { Alert, List, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, ListTodo } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Note } from "../../display/Note";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { plural } from "../../format/quantity";
import { Page } from "../../shell/Page";

function Summary({ ready, items }: Operator<"Checklist">) {
  const left = items.flatMap(({ to_do }) => to_do).length;
  return (
    <Alert
      role="status"
      color={ready ? "green" : "yellow"}
      icon={ready ? <CircleCheck size={18} /> : <ListTodo size={18} />}
      title={ready ? "Ready to launch" : `${plural(left, "thing")} to do`}
    >
      This list cannot see whether your terms and taxes are right, whether you can restore a backup,
      or whether alerts wake anyone. Rehearse those.
    </Alert>
  );
}

function Question({ question, answer, to_do }: Operator<"ChecklistItem">) {
  const isSettled = to_do.length === 0;
  return (
    <Panel
      title={question}
      actions={
        <StateBadge
          state={isSettled ? "ready" : "pending"}
          label={isSettled ? undefined : `${to_do.length} to do`}
        />
      }
    >
      <Stack gap="xs">
        {answer.map((line, at) => (
          <Text key={at} maw="52rem" style={{ overflowWrap: "anywhere" }}>
            <Note>{line}</Note>
          </Text>
        ))}
        {!isSettled && (
          <Alert role="note" color="yellow" title="To do">
            <List size="sm" style={{ overflowWrap: "anywhere" }}>
              {to_do.map((line, at) => (
                <li key={at}>
                  <Note>{line}</Note>
                </li>
              ))}
            </List>
          </Alert>
        )}
      </Stack>
    </Panel>
  );
}

export default function ChecklistPage() {
  const checklist = useQuery({
    queryKey: ["launch-checklist"],
    queryFn: () => call(operatorApi.GET("/operator/v1/launch-checklist")),
  });
  return (
    <Page
      title="Launch checklist"
      description="Answered from the configuration and the fleet as they are now."
    >
      <Loaded query={checklist} rows={8}>
        {(checklist) => (
          <>
            <Summary {...checklist} />
            {checklist.items.map((item) => (
              <Question key={item.topic} {...item} />
            ))}
          </>
        )}
      </Loaded>
    </Page>
  );
}
