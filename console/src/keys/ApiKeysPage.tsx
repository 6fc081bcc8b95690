// The organisation's API keys, or the operator's.
import { Stack, Text } from "@mantine/core";
import { call, isOperatorConsole, sharedApi, tenantApi } from "../api/clients";
import { CopyBlock } from "../display/Copy";
import { Panel } from "../display/Panel";
import { TextLink } from "../display/TextLink";
import { STAFF_ROLES, TENANT_ROLES } from "../members/roles";
import { Page } from "../shell/Page";
import { KeyTable, NewKeyButton, type Keyring } from "./ApiKeys";

const keyring: Keyring = {
  id: "own",
  roles: isOperatorConsole ? STAFF_ROLES : TENANT_ROLES,
  callsModels: !isOperatorConsole,
  list: (query) => call(sharedApi.GET("/v1/api-keys", { params: { query } })),
  create: (body) => call(sharedApi.POST("/v1/api-keys", { body })),
  revoke: (id) => call(sharedApi.DELETE("/v1/api-keys/{id}", { params: { path: { id } } })),
  setLimits: isOperatorConsole
    ? undefined
    : (id, body) =>
        call(tenantApi.PUT("/v1/api-keys/{id}/token-limits", { params: { path: { id } }, body })),
};

export default function ApiKeysPage() {
  const path = isOperatorConsole ? "/operator/v1/capacity" : "/v1/leases";
  return (
    <Page
      title="API keys"
      description="For scripts and other programs."
      actions={<NewKeyButton keyring={keyring} />}
    >
      <Panel flush>
        <KeyTable keyring={keyring} />
      </Panel>
      <Panel title="Using the API">
        <Stack gap="xs">
          <Text>
            Send a key with each request. The{" "}
            <TextLink href="/api-docs" inline>
              API reference
            </TextLink>{" "}
            has every route.
          </Text>
          <CopyBlock
            what="curl command"
            value={`curl -H "Authorization: Bearer $KEY" ${location.origin}${path}`}
          />
          {!isOperatorConsole && (
            <>
              <Text mt="xs">The command line needs no key. It signs in through this browser.</Text>
              <CopyBlock what="login command" value={`sublet login ${location.origin}`} />
            </>
          )}
        </Stack>
      </Panel>
    </Page>
  );
}
