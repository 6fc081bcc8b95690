// Putting an offer on sale, and changing it.
import {
  Checkbox,
  NativeSelect,
  SimpleGrid,
  Text,
  TextInput,
  type TextInputProps,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useId } from "react";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { MoneyInput } from "../../forms/MoneyInput";
import { changeTrigger } from "../../forms/rowButtons";
import type { ApiForm } from "../../forms/useApiForm";
import { canLend, CLASS_OPTIONS, isShare, type Isolation } from "../../leases/isolation";
import { PRODUCT_NAMES, type Product } from "../../leases/products";
import { newestNodesQuery } from "../queries";
import {
  atConfirmation,
  changeOf,
  draftOf,
  newOfferOf,
  rulesFor,
  soldAs,
  type Draft,
  type Offer,
} from "./draft";
import {
  AudienceFields,
  ConfirmationField,
  FlexibleFields,
  MeterFields,
  PilotFields,
  ServiceLevelFields,
  StartFields,
  TermFields,
} from "./PriceFields";

const MEANINGS: Record<Isolation, string> = {
  dedicated: "Whole GPUs.",
  mig: "Hardware partitions of a GPU that is in MIG mode.",
  enforced: "Eighths of a GPU, with each one’s memory capped by the driver.",
  cooperative: "Eighths of a GPU, kept apart by software. One that overruns is found and ended.",
  team: "Eighths of a GPU that one customer has to itself, running side by side.",
};

const PRODUCT_MEANINGS: Record<Product, string> = {
  pod: "A container, with whole GPUs or a share of one.",
  vm: "Whole GPUs, passed through to a VM on a node that can run one.",
  metal: "All of a server that is enrolled for metal.",
};

const BILLING_UNITS = [
  { value: "second", label: "Second" },
  { value: "minute", label: "Minute, with each run rounded up" },
];

function SaleFields({ form, offer }: { form: ApiForm<Draft>; offer?: Offer }) {
  const { product, isolation } = form.values;
  return (
    <>
      {canLend(isolation) && (
        <Checkbox
          label="Lend idle time"
          description="A share may use GPU time that its neighbours leave idle, at no charge."
          {...form.getInputProps("lends_idle_time", { type: "checkbox" })}
        />
      )}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <MoneyInput
          label="Price per GPU-hour"
          placeholder="2.40"
          description={
            isShare(isolation)
              ? "For a whole GPU. A share pays its part, busy or not."
              : "On demand."
          }
          data-autofocus={offer && true}
          {...form.getInputProps("price_per_gpu_hour")}
        />
        <NativeSelect
          label="Billed by the"
          data={BILLING_UNITS}
          {...form.getInputProps("billed_by")}
        />
        {product !== "metal" && (
          <TextInput
            label="Disk per GPU, in GiB"
            inputMode="numeric"
            description={
              !offer?.disk_gib_per_gpu &&
              "Optional. Otherwise a quarter of a node’s disk is divided among its GPUs."
            }
            {...form.getInputProps("disk_gib_per_gpu")}
          />
        )}
        {!isShare(isolation) && (
          <TextInput
            label="Lot"
            inputMode="numeric"
            description="GPUs are sold in multiples of this."
            {...form.getInputProps("lot")}
          />
        )}
      </SimpleGrid>
      <TermFields form={form} />
      <FlexibleFields form={form} />
      <MeterFields form={form} />
      <ServiceLevelFields form={form} />
    </>
  );
}

function ModelField(input: TextInputProps) {
  const suggestions = useId();
  const nodes = useQuery(newestNodesQuery(25)).data ?? [];
  const models = [...new Set(nodes.flatMap(({ gpus }) => gpus.map((gpu) => gpu.facts.model)))];
  const known = models.length > 0 ? ` Your newest nodes have: ${models.join("; ")}.` : "";
  return (
    <>
      <TextInput
        label="GPU model"
        placeholder="H100"
        description={`The offer covers each GPU whose name has all of these words.${known}`}
        list={suggestions}
        {...input}
      />
      <datalist id={suggestions}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}

function ProductFields({ form }: { form: ApiForm<Draft> }) {
  const { product, isolation } = form.values;
  return (
    <>
      <NativeSelect
        label="Product"
        description={`${PRODUCT_MEANINGS[product]} It cannot be changed later.`}
        data={Object.entries(PRODUCT_NAMES).map(([value, label]) => ({ value, label }))}
        {...form.getInputProps("product")}
        onChange={({ target }) => form.setValues(soldAs(target.value as Product, form.values))}
      />
      {product === "pod" && (
        <NativeSelect
          label="Isolation class"
          description={`${MEANINGS[isolation]} The class cannot be changed later.`}
          data={CLASS_OPTIONS}
          {...form.getInputProps("isolation")}
        />
      )}
      {product === "vm" && (
        <Checkbox
          label="One tenant per host"
          description="No other customer runs on a VM’s host. It cannot be changed later."
          {...form.getInputProps("one_tenant_per_host", { type: "checkbox" })}
        />
      )}
    </>
  );
}

export function NewOffer({ variant }: { variant?: string }) {
  if (!useCan()("manage_money")) return null;
  return (
    <FormButton
      variant={variant}
      label="New offer"
      title="New offer"
      submitLabel="Put on sale"
      leftSection={<Plus size={16} />}
      dialogSize="lg"
      form={{
        initialValues: draftOf(),
        validate: rulesFor(),
        submit: (draft) =>
          call(operatorApi.POST("/operator/v1/offers", { body: newOfferOf(draft) })).catch(
            atConfirmation,
          ),
      }}
      done={(offer) => `${offer.id} is on sale.`}
    >
      {(form) => (
        <>
          <TextInput
            label="Name"
            placeholder="h100"
            description="Customers order by it. Lower-case letters, digits and hyphens."
            data-autofocus
            {...form.getInputProps("id")}
          />
          <ModelField {...form.getInputProps("gpu_model")} />
          <ProductFields form={form} />
          <SaleFields form={form} />
          <AudienceFields form={form} />
          <ConfirmationField form={form} />
        </>
      )}
    </FormButton>
  );
}

export function ChangeOffer({ offer, offer: { id } }: { offer: Offer }) {
  return (
    <FormButton
      {...changeTrigger(id)}
      submitLabel="Save"
      dialogSize="lg"
      form={{
        initialValues: draftOf(offer),
        validate: rulesFor(offer),
        submit: (draft) =>
          call(
            operatorApi.PATCH("/operator/v1/offers/{id}", {
              params: { path: { id } },
              body: changeOf(draft, offer),
            }),
          ).catch(atConfirmation),
      }}
      done={() => `${id} was changed.`}
    >
      {(form) => (
        <>
          <Text>This applies to new orders. A lease keeps the terms that it was ordered on.</Text>
          <SaleFields form={form} offer={offer} />
          <PilotFields form={form} isFixed={offer.pilot !== null} />
          <StartFields form={form} />
          <ConfirmationField form={form} />
        </>
      )}
    </FormButton>
  );
}
