// Makes a partner, and shows its key once.
import { NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Mono } from "../../display/Copy";
import { ShownOnce } from "../../display/ShownOnce";
import { Empty, Loaded } from "../../display/states";
import { Form } from "../../forms/Form";
import { MoneyInput } from "../../forms/MoneyInput";
import { orNull, positiveAmount, wholeNumber } from "../../forms/rules";
import { required, useApiForm } from "../../forms/useApiForm";
import { isShare } from "../../leases/isolation";
import { useOffers } from "../queries";

function PartnerForm({ offers, close }: { offers: Operator<"Offer">[]; close: () => void }) {
  const { url } = useStorefront();
  const [key, setKey] = useState<string | null>(null);
  const form = useApiForm({
    initialValues: { name: "", offer: offers[0]?.id ?? "", region: "", floor: "", most_gpus: "" },
    validate: { name: required("Enter a name."), floor: positiveAmount, most_gpus: wholeNumber },
    submit: ({ name, offer, region, floor, most_gpus }) =>
      call(
        operatorApi.POST("/operator/v1/partners", {
          body: {
            name: name.trim(),
            offer,
            region: orNull(region),
            floor: floor.trim(),
            most_gpus: Number(most_gpus),
          },
        }),
      ),
    onDone: (partner) => setKey(partner.key),
  });
  if (key) {
    return (
      <ShownOnce secret={key} what="partner’s key" close={close}>
        <Text c="dimmed">
          The other operator adds you as a source with this key and <Mono>{url}</Mono>. The partner
          is also one of your customers, and needs credit or a contract before it can order.
        </Text>
      </ShownOnce>
    );
  }
  return (
    <Form form={form} submitLabel="Add partner" onCancel={close}>
      <TextInput
        label="Name"
        description="Of the customer that is made for it."
        data-autofocus
        {...form.getInputProps("name")}
      />
      <NativeSelect
        label="Offer"
        description="The partner may order what is spare of it."
        data={offers.map(({ id }) => id)}
        {...form.getInputProps("offer")}
      />
      <TextInput
        label="Region"
        description="It may be left empty if the cloud has only one."
        {...form.getInputProps("region")}
      />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <MoneyInput
          label="Floor"
          description="What it pays for a GPU-hour."
          {...form.getInputProps("floor")}
        />
        <TextInput label="GPUs at once" inputMode="numeric" {...form.getInputProps("most_gpus")} />
      </SimpleGrid>
    </Form>
  );
}

export function NewPartner({ close }: { close: () => void }) {
  return (
    <Loaded query={useOffers()}>
      {(all) => {
        const offers = all.filter(
          ({ product, isolation }) => product === "pod" && !isShare(isolation),
        );
        return offers.length > 0 ? (
          <PartnerForm offers={offers} close={close} />
        ) : (
          <Empty
            title="No offer suits a partner"
            text="First make an offer of pods with whole GPUs."
          />
        );
      }}
    </Loaded>
  );
}
