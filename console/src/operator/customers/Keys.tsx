// A customer's API keys.
import { call, operatorApi } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { KeyTable, NewKeyButton, type Keyring } from "../../keys/ApiKeys";
import { TENANT_ROLES } from "../../members/roles";
import type { Customer } from "./customer";

export function Keys({ customer: { id: org } }: { customer: Customer }) {
  const keyring: Keyring = {
    id: org,
    roles: TENANT_ROLES,
    callsModels: true,
    list: (query) =>
      call(
        operatorApi.GET("/operator/v1/organisations/{org}/api-keys", {
          params: { path: { org }, query },
        }),
      ),
    create: (body) =>
      call(
        operatorApi.POST("/operator/v1/organisations/{org}/api-keys", {
          params: { path: { org } },
          body,
        }),
      ),
    revoke: (id) =>
      call(
        operatorApi.DELETE("/operator/v1/organisations/{org}/api-keys/{id}", {
          params: { path: { org, id } },
        }),
      ),
  };
  return (
    <Panel title="API keys" flush actions={<NewKeyButton keyring={keyring} />}>
      <KeyTable keyring={keyring} />
    </Panel>
  );
}
