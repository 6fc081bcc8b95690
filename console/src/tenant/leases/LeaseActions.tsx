// Stopping, starting and terminating a lease, and asking for help with it.
import { CirclePause, HardDriveDownload, Play, Trash2, X } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { isZero } from "../../format/decimal";
import { formatMoney } from "../../format/money";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { hourlyCost, isDelivered, isEnding, isWaiting, type Lease } from "../../leases/lease";
import { useMayRunIn } from "../organisation/access";
import { NewTicketButton } from "../tickets/NewTicket";
import { MachineActions } from "./MachineActions";

export function LeaseActions({ lease }: { lease: Lease }) {
  const { id, name, state, rental } = lease;
  const params = { path: { id } };
  const mayRun = useMayRunIn()(lease.project);
  // A member's page knows only its own part of a price or a fee, and a change is made to all.
  const mayChange = mayRun && !lease.member_of;
  const isMetal = lease.product === "metal";
  // Outside a term, a server is held and billed until it is terminated.
  const canStop = !isMetal || (rental !== null && !rental.ended);
  const start = (body: { for_export?: boolean }) =>
    call(tenantApi.POST("/v1/leases/{id}/start", { params, body }));
  // A fee is accepted only if it was shown.
  const fee = rental && !isZero(rental.early_end_fee) ? rental.early_end_fee : null;
  const termination = { ...params, query: fee ? { end_term: true } : {} };
  const terminate = () => call(tenantApi.DELETE("/v1/leases/{id}", { params: termination }));
  return (
    <>
      {useCan()("use_support") && <NewTicketButton about={lease} />}
      {mayRun && lease.machine && isDelivered(lease) && <MachineActions lease={lease} />}
      {(mayChange || (mayRun && lease.exporting)) && isDelivered(lease) && canStop && (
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
      {mayRun && state === "stopped" && lease.gpus.length === 0 && !isMetal && (
        <ConfirmButton
          variant="default"
          leftSection={<HardDriveDownload size={16} />}
          label="Start for export"
          title={`Start ${name} to copy its data out?`}
          action={() => start({ for_export: true })}
        >
          It runs for a few hours with its disk, SSH and the{" "}
          {lease.machine ? "serial console" : "terminal"}, but with no GPU
          {!lease.machine && " and without its command"}. This is free, and needs no credit.
        </ConfirmButton>
      )}
      {mayChange && state === "stopped" && !rental?.ended && (
        <ConfirmButton
          leftSection={<Play size={16} />}
          label="Start"
          title={`Start ${name}?`}
          action={() => start({})}
        >
          {rental
            ? "Its term already pays for its GPUs"
            : `It will cost ${hourlyCost(lease)} per hour again`}
          , and {lease.machine ? "it boots from its disk" : "its command runs from the beginning"}.
        </ConfirmButton>
      )}
      {mayChange && isWaiting(lease) && (
        <ConfirmButton
          danger
          variant="light"
          leftSection={<X size={16} />}
          label={state === "queued" ? "Leave the queue" : "Cancel reservation"}
          title={state === "queued" ? `Take ${name} out of the queue?` : `Cancel ${name}?`}
          action={terminate}
        >
          {fee ? (
            <>
              The time for cancelling it free has passed, so this costs{" "}
              <b>{formatMoney(fee, lease.currency)}</b>, before tax.
            </>
          ) : (
            "This costs nothing."
          )}{" "}
          {state === "queued"
            ? "It loses its place."
            : "Its GPUs go back on sale, and the credit held for it is released."}
        </ConfirmButton>
      )}
      {mayChange && !isEnding(lease) && !isWaiting(lease) && (
        <ConfirmButton
          danger
          variant="light"
          leftSection={<Trash2 size={16} />}
          label="Terminate"
          title={`Terminate ${name}?`}
          action={terminate}
        >
          {fee && (
            <>
              Its term has not ended, and ending it now costs{" "}
              <b>{formatMoney(fee, lease.currency)}</b>, before tax.{" "}
            </>
          )}
          Billing stops and{" "}
          {lease.nodes > 1
            ? `the disks of all ${lease.nodes} members are`
            : isMetal
              ? "all of its drives are"
              : "its disk is"}{" "}
          wiped. This cannot be undone.
          {lease.fittings.volumes.length > 0 && " Its volumes are kept, and still billed."}
        </ConfirmButton>
      )}
    </>
  );
}
