// Where a disk image came from, and what it was checked against.
import { Mono } from "../display/Copy";
import { Facts } from "../display/Panel";
import { formatBytes } from "../format/quantity";
import { formatTime } from "../format/time";
import { DialogButton, ROW_BUTTON } from "../forms/DialogButton";
import { FIRMWARE_NAMES, type DiskImage } from "./image";

export function Provenance({ image, image: { name } }: { image: DiskImage }) {
  const { checksum, checksum_source, fetched_at, deprecated_at } = image;
  return (
    <DialogButton
      {...ROW_BUTTON}
      label="Details"
      aria-label={`Details of ${name}`}
      title={name}
      dialogSize="lg"
    >
      {() => (
        <Facts
          facts={{
            From: <Mono>{image.source}</Mono>,
            Checksum: checksum ? <Mono>{checksum}</Mono> : "Not known",
            "Checksum from": checksum_source ? <Mono>{checksum_source}</Mono> : "Whoever added it",
            Family: image.family,
            Firmware: FIRMWARE_NAMES[image.firmware],
            "Takes up": fetched_at && formatBytes(image.stored_bytes),
            Added: formatTime(image.created_at),
            Fetched: fetched_at && formatTime(fetched_at),
            Deprecated: deprecated_at && formatTime(deprecated_at),
            Id: <Mono>{image.id}</Mono>,
          }}
        />
      )}
    </DialogButton>
  );
}
