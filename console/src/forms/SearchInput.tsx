// A filter's text box, which reports once typing has paused.
import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";

interface Props extends TextInputProps {
  onSearch: (text: string | undefined) => void;
}

export function SearchInput({ onSearch, ...input }: Props) {
  const report = useDebouncedCallback((text: string) => onSearch(text.trim() || undefined), 250);
  return (
    <TextInput
      type="search"
      leftSection={<Search size={15} />}
      onChange={(event) => report(event.currentTarget.value)}
      {...input}
    />
  );
}
