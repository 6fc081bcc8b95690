// Putting an offer on sale, and changing it.
import { Checkbox, NativeSelect, Text, TextInput, type TextInputProps } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useId } from "react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { required } from "../../forms/useApiForm";
import { canLend, CLASS_OPTIONS, isShare, type Isolation } from "../../leases/isolation";
import { FormButton } from "../controls/FormButton";
import { MoneyInput } from "../controls/MoneyInput";
import { amount, unlessEmpty, wholeNumber } from "../controls/rules";
import { newestNodesQuery } from "../queries";

type Offer = Operator<"Offer">;

const MEANINGS: Record<Isolation, string> = {
  dedicated: "Whole GPUs.",
  mig: "Hardware partitions of a GPU that is in MIG mode.",
  enforced: "Eighths of a GPU, with each one’s memory capped by the driver.",
  cooperative: "Eighths of a GPU, kept apart by software. One that overruns is found and ended.",
  team: "Eighths of a GPU that one customer has to itself, running side by side.",
};

const UNIT_FIELD = {
  label: "Billed by the",
  data: [
    { value: "second", label: "Second" },
    { value: "minute", label: "Minute, with each run rounded up" },
  ],
};
const LENDING_FIELD = {
  label: "Lend idle time",
  description: "A share may use GPU time that its neighbours leave idle, at no charge.",
};
const DISK_FIELD = { label: "Disk per GPU, in GiB", inputMode: "numeric" } as const;

function priceField(isolation: Isolation) {
  const description = isShare(isolation) && "For a whole GPU. A share pays its part, busy or not.";
  return { label: "Price per GPU-hour", description };
}

interface TypedTerms extends Pick<Offer, "billed_by" | "lends_idle_time"> {
  price_per_gpu_hour: string;
  disk_gib_per_gpu: string;
}

function termsOf(typed: TypedTerms, isolation: Isolation) {
  const disk = typed.disk_gib_per_gpu.trim();
  return {
    price_per_gpu_hour: typed.price_per_gpu_hour.trim(),
    disk_gib_per_gpu: disk ? Number(disk) : null,
    billed_by: typed.billed_by,
    lends_idle_time: canLend(isolation) && typed.lends_idle_time,
  };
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

export function NewOffer({ variant }: { variant?: string }) {
  if (!useCan()("manage_money")) return null;
  return (
    <FormButton
      variant={variant}
      label="New offer"
      title="New offer"
      submitLabel="Put on sale"
      leftSection={<Plus size={16} />}
      form={{
        initialValues: {
          id: "",
          gpu_model: "",
          isolation: "dedicated" as Isolation,
          price_per_gpu_hour: "",
          billed_by: "second" as Offer["billed_by"],
          disk_gib_per_gpu: "",
          lends_idle_time: true,
        },
        validate: {
          id: required("Enter a name."),
          gpu_model: required("Enter a GPU model."),
          price_per_gpu_hour: amount,
          disk_gib_per_gpu: unlessEmpty(wholeNumber),
        },
        submit: (typed) =>
          call(
            operatorApi.POST("/operator/v1/offers", {
              body: {
                id: typed.id.trim(),
                gpu_model: typed.gpu_model.trim(),
                isolation: typed.isolation,
                ...termsOf(typed, typed.isolation),
              },
            }),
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
          <NativeSelect
            label="Isolation class"
            description={`${MEANINGS[form.values.isolation]} The class cannot be changed later.`}
            data={CLASS_OPTIONS}
            {...form.getInputProps("isolation")}
          />
          {canLend(form.values.isolation) && (
            <Checkbox
              {...LENDING_FIELD}
              {...form.getInputProps("lends_idle_time", { type: "checkbox" })}
            />
          )}
          <MoneyInput
            {...priceField(form.values.isolation)}
            placeholder="2.40"
            {...form.getInputProps("price_per_gpu_hour")}
          />
          <NativeSelect {...UNIT_FIELD} {...form.getInputProps("billed_by")} />
          <TextInput
            {...DISK_FIELD}
            description="Optional. Otherwise a quarter of a node’s disk is divided among its GPUs."
            {...form.getInputProps("disk_gib_per_gpu")}
          />
        </>
      )}
    </FormButton>
  );
}

export function ChangeOffer({ offer }: { offer: Offer }) {
  const { id, isolation, price_per_gpu_hour, billed_by, lends_idle_time } = offer;
  const disk = offer.disk_gib_per_gpu;
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Change"
      aria-label={`Change ${id}`}
      title={`Change ${id}`}
      submitLabel="Save"
      form={{
        initialValues: {
          price_per_gpu_hour,
          billed_by,
          lends_idle_time,
          disk_gib_per_gpu: String(disk ?? ""),
        },
        // The API cannot put a disk size back to the default.
        validate: {
          price_per_gpu_hour: amount,
          disk_gib_per_gpu: disk ? wholeNumber : unlessEmpty(wholeNumber),
        },
        submit: (typed) =>
          call(
            operatorApi.PATCH("/operator/v1/offers/{id}", {
              params: { path: { id } },
              body: termsOf(typed, isolation),
            }),
          ),
      }}
      done={() => `${id} was changed.`}
    >
      {(form) => (
        <>
          <Text>This applies to new orders. A lease keeps the terms that it was ordered on.</Text>
          <MoneyInput
            {...priceField(isolation)}
            data-autofocus
            {...form.getInputProps("price_per_gpu_hour")}
          />
          <NativeSelect {...UNIT_FIELD} {...form.getInputProps("billed_by")} />
          <TextInput {...DISK_FIELD} {...form.getInputProps("disk_gib_per_gpu")} />
          {canLend(isolation) && (
            <Checkbox
              {...LENDING_FIELD}
              {...form.getInputProps("lends_idle_time", { type: "checkbox" })}
            />
          )}
        </>
      )}
    </FormButton>
  );
}
