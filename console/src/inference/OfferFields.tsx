// The offer that a deployment's replicas are leased under, and the GPUs of each.
import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { call, everyPage, sharedApi, type Tenant } from "../api/clients";
import { describeError } from "../api/problem";
import { times } from "../format/decimal";
import { formatPrice } from "../format/money";
import { formatBytes, formatGpus } from "../format/quantity";
import type { ApiForm } from "../forms/useApiForm";
import { isShare } from "../leases/isolation";
import type { ServingDraft } from "./serving";

type Offer = Tenant<"Offer">;

function describeOffer({ gpu_model, cuda }: Offer): string {
  return `${gpu_model}${cuda ? `, CUDA up to ${cuda}` : ""}.`;
}

function describeCost({ price_per_gpu_hour: price, currency }: Offer, gpus: number) {
  if (!(gpus > 0 && Number.isFinite(gpus))) return undefined;
  return `${formatPrice(times(price, gpus), currency)} an hour for each replica, busy or idle.`;
}

export function OfferFields<Values extends ServingDraft>({ form }: { form: ApiForm<Values> }) {
  const query = useQuery({
    queryKey: ["offers"],
    queryFn: () => everyPage((query) => call(sharedApi.GET("/v1/offers", { params: { query } }))),
  });
  const offers =
    query.data?.filter(
      ({ product, on_sale, terms_only }) => product === "pod" && on_sale && !terms_only,
    ) ?? [];
  const { offer: chosen, gpus } = form.values.deployment;
  const offer = offers.find(({ id }) => id === chosen);
  const offerInput = form.getInputProps("deployment.offer");
  const gpusInput = form.getInputProps("deployment.gpus");
  const gpusField = {
    label: "GPUs a replica",
    description: offer && describeCost(offer, Number(gpus)),
    ...gpusInput,
  };

  function choose(id: string) {
    const next = offers.find((each) => each.id === id);
    offerInput.onChange(id);
    if (next) gpusInput.onChange(String(isShare(next.isolation) ? next.sizes[0]?.gpus : next.lot));
  }

  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <NativeSelect
        label="Offer"
        description={query.error ? describeError(query.error) : offer && describeOffer(offer)}
        data={[
          ...(offer ? [] : [{ value: chosen, label: chosen || "Choose an offer" }]),
          ...offers.map(({ id }) => id),
        ]}
        {...offerInput}
        onChange={({ target }) => choose(target.value)}
      />
      {offer && isShare(offer.isolation) ? (
        <NativeSelect
          data={offer.sizes.map((size) => ({
            value: String(size.gpus),
            label: `${formatGpus(size.gpus)} GPU, ${formatBytes(size.memory_bytes)}`,
          }))}
          {...gpusField}
        />
      ) : (
        <TextInput inputMode="numeric" autoComplete="off" {...gpusField} />
      )}
    </SimpleGrid>
  );
}
