// What the buttons that change and remove a model share with those of a dedicated endpoint.
import { Text } from "@mantine/core";
import { Pencil, Trash2 } from "lucide-react";
import type { Model } from "./model";

export function changeModelProps({ name }: Model) {
  return {
    variant: "default",
    leftSection: <Pencil size={16} />,
    label: "Change",
    title: `Change ${name}`,
    dialogSize: "lg",
    submitLabel: "Save",
  };
}

export function removeModelProps({ name }: Model) {
  return {
    danger: true,
    variant: "light",
    leftSection: <Trash2 size={16} />,
    label: "Remove",
    title: `Remove ${name}?`,
  };
}

export function ReplacementNote() {
  return <Text c="dimmed">A change to what a replica runs replaces the replicas in turn.</Text>;
}
