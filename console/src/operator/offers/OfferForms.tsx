// Putting an offer on sale, and changing it.
import { Text, TextInput, type TextInputProps } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useId } from "react";
import { useCan } from "../../accounts/session";
import { call, operatorApi, type Operator } from "../../api/clients";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { required } from "../../forms/useApiForm";
import { FormButton } from "../controls/FormButton";
import { MoneyInput } from "../controls/MoneyInput";
import { amount, unlessEmpty, wholeNumber } from "../controls/rules";
import { newestNodesQuery } from "../queries";

const PRICE_FIELD = { label: "Price per GPU-hour", description: "Billed by the second." };
const DISK_FIELD = { label: "Disk per GPU, in GiB", inputMode: "numeric" } as const;

function termsOf(typed: { price_per_gpu_hour: string; disk_gib_per_gpu: string }) {
  const disk = typed.disk_gib_per_gpu.trim();
  return {
    price_per_gpu_hour: typed.price_per_gpu_hour.trim(),
    disk_gib_per_gpu: disk ? Number(disk) : null,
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
        initialValues: { id: "", gpu_model: "", price_per_gpu_hour: "", disk_gib_per_gpu: "" },
        validate: {
          id: required("Enter a name."),
          gpu_model: required("Enter a GPU model."),
          price_per_gpu_hour: amount,
          disk_gib_per_gpu: unlessEmpty(wholeNumber),
        },
        submit: (typed) =>
          call(
            operatorApi.POST("/operator/v1/offers", {
              body: { id: typed.id.trim(), gpu_model: typed.gpu_model.trim(), ...termsOf(typed) },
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
          <MoneyInput
            {...PRICE_FIELD}
            placeholder="2.40"
            {...form.getInputProps("price_per_gpu_hour")}
          />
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

export function ChangeOffer({
  offer: { id, price_per_gpu_hour, disk_gib_per_gpu: disk },
}: {
  offer: Operator<"Offer">;
}) {
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Change price"
      aria-label={`Change price of ${id}`}
      title={`Change ${id}`}
      submitLabel="Save"
      form={{
        initialValues: { price_per_gpu_hour, disk_gib_per_gpu: String(disk ?? "") },
        // The API cannot put a disk size back to the default.
        validate: {
          price_per_gpu_hour: amount,
          disk_gib_per_gpu: disk ? wholeNumber : unlessEmpty(wholeNumber),
        },
        submit: (typed) =>
          call(
            operatorApi.PATCH("/operator/v1/offers/{id}", {
              params: { path: { id } },
              body: termsOf(typed),
            }),
          ),
      }}
      done={() => `${id} was changed.`}
    >
      {(form) => (
        <>
          <Text>This applies to new orders. A lease keeps the terms that it was ordered on.</Text>
          <MoneyInput
            {...PRICE_FIELD}
            data-autofocus
            {...form.getInputProps("price_per_gpu_hour")}
          />
          <TextInput {...DISK_FIELD} {...form.getInputProps("disk_gib_per_gpu")} />
        </>
      )}
    </FormButton>
  );
}
