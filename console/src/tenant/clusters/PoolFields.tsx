// What a pool's workers are, for a new cluster or a new pool.
import { Checkbox, NativeSelect, NumberInput, Text } from "@mantine/core";
import type { UseFormReturnType } from "@mantine/form";
import { formatPrice } from "../../format/money";
import { required } from "../../forms/useApiForm";
import { ImageSelect } from "../../images/ImageSelect";
import { useOffers } from "../queries";

export const NEW_POOL = { offer: "", image: "", gpus: "", size: 1, shared_gpus: false };
export type PoolDraft = typeof NEW_POOL;

export const POOL_RULES = {
  offer: required("Choose an offer."),
  gpus: required("Choose a size."),
  image: required("Choose an image."),
  size: required("Enter a number."),
};

export function poolFrom(name: string, { offer, image, gpus, size, shared_gpus }: PoolDraft) {
  return { name: name.trim(), offer, image, gpus: Number(gpus), size: Number(size), shared_gpus };
}

export function PoolFields<Draft extends PoolDraft>({ form }: { form: UseFormReturnType<Draft> }) {
  const offers = (useOffers().data ?? []).filter(({ product }) => product !== "pod");
  const chosen = offers.find(({ id }) => id === form.values.offer);
  const unchosen = { value: "", label: "Choose one" };
  return (
    <>
      <NativeSelect
        label="Offer"
        description="A worker is a VM or a whole server."
        data={[
          unchosen,
          ...offers.map(({ id, gpu_model }) => ({ value: id, label: `${id} · ${gpu_model}` })),
        ]}
        {...form.getInputProps("offer")}
      />
      <NativeSelect
        label="GPUs of each worker"
        data={[unchosen, ...(chosen?.gpu_counts ?? []).map(String)]}
        {...form.getInputProps("gpus")}
      />
      <ImageSelect
        description="One that was made for workers. A standard image is not."
        {...form.getInputProps("image")}
      />
      <NumberInput
        label="Workers"
        min={0}
        max={100}
        allowDecimal={false}
        hideControls
        {...form.getInputProps("size")}
      />
      <Checkbox
        label="Offer its GPUs to pods in eighths"
        {...form.getInputProps("shared_gpus", { type: "checkbox" })}
      />
      {chosen && (
        <Text c="dimmed">
          Each GPU costs {formatPrice(chosen.price_per_gpu_hour, chosen.currency)} an hour, whether
          or not a pod uses it.
        </Text>
      )}
    </>
  );
}
