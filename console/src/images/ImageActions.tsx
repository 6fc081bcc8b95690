// Deprecating a disk image, taking that back, and deleting it.
import { call, sharedApi } from "../api/clients";
import { ConfirmButton } from "../forms/ConfirmButton";
import { ROW_BUTTON } from "../forms/DialogButton";
import { DeleteButton } from "../forms/rowButtons";
import type { DiskImage } from "./image";

function Deprecation({ image: { id, name, deprecated_at } }: { image: DiskImage }) {
  const label = deprecated_at ? "Reinstate" : "Deprecate";
  return (
    <ConfirmButton
      {...ROW_BUTTON}
      label={label}
      aria-label={`${label} ${name}`}
      title={`${label} ${name}?`}
      done={deprecated_at ? `${name} takes orders.` : `${name} takes no new orders.`}
      action={() =>
        call(
          sharedApi.PUT("/v1/images/{id}/deprecation", {
            params: { path: { id } },
            body: { deprecated_at: deprecated_at ? null : new Date().toISOString() },
          }),
        )
      }
    >
      {deprecated_at
        ? "Its deprecation is taken back, so it can be ordered."
        : "It takes no new orders. Leases that have it run on."}
    </ConfirmButton>
  );
}

export function ImageActions({ image, image: { id, name } }: { image: DiskImage }) {
  return (
    <>
      {image.state === "ready" && <Deprecation image={image} />}
      <DeleteButton
        name={name}
        action={() => call(sharedApi.DELETE("/v1/images/{id}", { params: { path: { id } } }))}
      >
        The server’s copy is deleted, and its name is free again. One that a lease still has can
        only be deprecated.
      </DeleteButton>
    </>
  );
}
