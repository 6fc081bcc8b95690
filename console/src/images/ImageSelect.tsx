// The choice of a disk image from those that take orders. Its value is the image's id.
import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { Loaded } from "../display/states";
import { useNow } from "../display/When";
import { takesOrders, useImages, type DiskImage } from "./image";

interface Props extends NativeSelectProps {
  /** What the empty choice is called. */
  unchosen?: string;
  among?: (image: DiskImage) => boolean;
}

export function ImageSelect({ unchosen = "Choose one", among = () => true, ...input }: Props) {
  const now = useNow();
  return (
    <Loaded query={useImages()} rows={1}>
      {(images) => (
        <NativeSelect
          label="Disk image"
          data={[
            { value: "", label: unchosen },
            ...images
              .filter((image) => takesOrders(image, now) && among(image))
              .map(({ id, name, description }) => ({
                value: id,
                label: description ? `${name} · ${description}` : name,
              })),
          ]}
          {...input}
        />
      )}
    </Loaded>
  );
}
