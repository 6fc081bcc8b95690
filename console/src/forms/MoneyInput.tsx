// A field for an amount in the cloud's currency. It stays a string, so nothing is rounded.
import { Text, TextInput, type TextInputProps } from "@mantine/core";
import { useStorefront } from "../brand/storefront";

export function MoneyInput(props: TextInputProps) {
  const { currency } = useStorefront();
  return (
    <TextInput
      inputMode="decimal"
      autoComplete="off"
      rightSection={<Text c="dimmed">{currency}</Text>}
      rightSectionWidth={52}
      rightSectionPointerEvents="none"
      {...props}
    />
  );
}
