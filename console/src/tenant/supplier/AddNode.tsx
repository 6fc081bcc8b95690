// Describes a new node, and shows the command that joins it.
import { Checkbox, SimpleGrid, Text, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { call, tenantApi } from "../../api/clients";
import { DialogButton } from "../../forms/DialogButton";
import { Fold } from "../../forms/Fold";
import { Form } from "../../forms/Form";
import { unlessEmpty, wholeNumber } from "../../forms/rules";
import { required, useApiForm } from "../../forms/useApiForm";
import { SPEEDS, type Speed } from "../../market/figures";
import { named, NameField } from "../NameField";
import { JoinCommand } from "./JoinCommand";
import { useMarketTerms, type SuppliedNode } from "./queries";

function forEachSpeed<Value>(valueOf: (key: Speed["key"]) => Value) {
  const entries = SPEEDS.map(({ key }) => [key, valueOf(key)]);
  return Object.fromEntries(entries) as Record<Speed["key"], Value>;
}

function NewNode({ close }: { close: () => void }) {
  const [, navigate] = useLocation();
  const relays = useMarketTerms().data?.relays;
  const [added, setAdded] = useState<SuppliedNode>();
  const form = useApiForm({
    initialValues: {
      name: "",
      region: "",
      behind_nat: false,
      claimed: { gpu_model: "", gpus: "", ...forEachSpeed(() => "") },
    },
    validate: {
      name: named,
      region: required("Enter a region."),
      claimed: {
        gpu_model: required("Enter a model."),
        gpus: wholeNumber,
        ...forEachSpeed(() => unlessEmpty(wholeNumber)),
      },
    },
    submit: ({ name, region, behind_nat, claimed }) =>
      call(
        tenantApi.POST("/v1/supplied-nodes", {
          body: {
            name: name.trim(),
            region: region.trim(),
            behind_nat,
            claimed: {
              gpu_model: claimed.gpu_model.trim(),
              gpus: Number(claimed.gpus),
              ...forEachSpeed((key) => Number(claimed[key]) || null),
            },
          },
        }),
      ),
    onDone: (node) => setAdded(node),
  });
  if (added?.join_command) {
    const open = () => navigate(`/supplier/nodes/${added.id}`);
    return <JoinCommand command={added.join_command} close={open} />;
  }
  return (
    <Form form={form} submitLabel="Make the join command" onCancel={close}>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NameField placeholder="gpu-1" {...form.getInputProps("name")} />
        <TextInput
          label="Region"
          placeholder="eu-west"
          autoCapitalize="none"
          {...form.getInputProps("region")}
        />
        <TextInput
          label="GPU model"
          placeholder="H100"
          {...form.getInputProps("claimed.gpu_model")}
        />
        <TextInput
          label="Number of GPUs"
          inputMode="numeric"
          {...form.getInputProps("claimed.gpus")}
        />
      </SimpleGrid>
      <Text c="dimmed">Verification holds the node to this model and number.</Text>
      {relays && (
        <Checkbox
          label="It is behind NAT"
          description="Buyers then reach it through the operator’s relay."
          {...form.getInputProps("behind_nat", { type: "checkbox" })}
        />
      )}
      <Fold title="Claimed speeds" hint="Optional. Buyers see them beside what is measured.">
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          {SPEEDS.map(({ key, name, unit }) => (
            <TextInput
              key={key}
              label={`${name}, in ${unit}`}
              inputMode="numeric"
              {...form.getInputProps(`claimed.${key}`)}
            />
          ))}
        </SimpleGrid>
      </Fold>
    </Form>
  );
}

export function AddNode() {
  return (
    <DialogButton
      label="Add node"
      title="Add a node"
      dialogSize="lg"
      size="xs"
      leftSection={<Plus size={14} />}
    >
      {(close) => <NewNode close={close} />}
    </DialogButton>
  );
}
