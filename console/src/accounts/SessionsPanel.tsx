// The browsers that a person is signed in on.
import { Badge } from "@mantine/core";
import { call, sharedApi } from "../api/clients";
import { Mono } from "../display/Copy";
import { PagedTable } from "../display/PagedTable";
import { Panel } from "../display/Panel";
import { When } from "../display/When";
import { DeleteButton } from "../forms/rowButtons";

// In order: each browser's User-Agent also names those after it.
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = {
  Android: "Android",
  "like Mac": "iOS",
  Mac: "macOS",
  Windows: "Windows",
  Linux: "Linux",
};

function describeBrowser(agent: string): string {
  const find = (names: Record<string, string>) =>
    Object.entries(names).find(([mark]) => agent.includes(mark))?.[1];
  const [browser, system] = [find(BROWSERS), find(SYSTEMS)];
  return browser && system ? `${browser} on ${system}` : agent || "Unknown browser";
}

export function SessionsPanel() {
  return (
    <Panel title="Sessions" description="Where you are signed in." flush>
      <PagedTable
        label="Sessions"
        queryKey={["sessions"]}
        load={() => call(sharedApi.GET("/v1/me/sessions"))}
        rowKey={({ id }) => id}
        empty={{ title: "No sessions" }}
        columns={[
          {
            header: "Browser",
            cell: ({ browser }) => <span title={browser}>{describeBrowser(browser)}</span>,
          },
          { header: "Address", cell: ({ address }) => <Mono>{address}</Mono> },
          { header: "Signed in", cell: ({ created_at }) => <When time={created_at} /> },
          { header: "Expires", cell: ({ expires_at }) => <When time={expires_at} /> },
          {
            header: "Actions",
            kind: "actions",
            cell: ({ id, current, browser }) =>
              current ? (
                <Badge color="green">This browser</Badge>
              ) : (
                <DeleteButton
                  verb="End"
                  name={`the session of ${describeBrowser(browser)}`}
                  title="End this session?"
                  done="Session ended."
                  action={() =>
                    call(sharedApi.DELETE("/v1/me/sessions/{id}", { params: { path: { id } } }))
                  }
                >
                  {describeBrowser(browser)} will be signed out.
                </DeleteButton>
              ),
          },
        ]}
      />
    </Panel>
  );
}
