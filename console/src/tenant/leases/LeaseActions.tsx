// Stopping, starting and terminating a lease, and asking for help with it.
import { CirclePause, Play, Trash2 } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { hourlyCost, isDelivered, isFinal, type Lease } from "../../leases/lease";
import { useMayRunIn } from "../organisation/access";
import { NewTicketButton } from "../tickets/NewTicket";

export function LeaseActions({ lease }: { lease: Lease }) {
  const { id, name, state } = lease;
  const params = { path: { id } };
  const mayRun = useMayRunIn()(lease.project);
  return (
    <>
      {useCan()("use_support") && <NewTicketButton about={lease} />}
      {mayRun && isDelivered(lease) && (
        <ConfirmButton
          variant="default"
          leftSection={<CirclePause size={16} />}
          label="Stop"
          title={`Stop ${name}?`}
          action={() => call(tenantApi.POST("/v1/leases/{id}/stop", { params }))}
        >
          {lease.stop_keeps}
        </ConfirmButton>
      )}
      {mayRun && state === "stopped" && (
        <ConfirmButton
          leftSection={<Play size={16} />}
          label="Start"
          title={`Start ${name}?`}
          action={() => call(tenantApi.POST("/v1/leases/{id}/start", { params, body: {} }))}
        >
          It will cost {hourlyCost(lease)} per hour again, and its command runs from the beginning.
        </ConfirmButton>
      )}
      {mayRun && !isFinal(lease) && state !== "releasing" && (
        <ConfirmButton
          danger
          variant="light"
          leftSection={<Trash2 size={16} />}
          label="Terminate"
          title={`Terminate ${name}?`}
          action={() => call(tenantApi.DELETE("/v1/leases/{id}", { params }))}
        >
          Billing stops and its disk is wiped. This cannot be undone.
        </ConfirmButton>
      )}
    </>
  );
}
