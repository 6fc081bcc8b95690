// Chooses a customer by name, searching on the server as it is typed.
import { Select, type SelectProps } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { describeError } from "../../api/problem";
import { customersQuery } from "../queries";

interface Props extends Omit<SelectProps, "value" | "onChange"> {
  value?: string;
  onChange: (name: string) => void;
}

export function CustomerPicker({ value, onChange, ...select }: Props) {
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed === value ? "" : typed.trim(), 200);
  const found = useQuery({
    ...customersQuery({ limit: 20, search: search || undefined }),
    placeholderData: keepPreviousData,
  });
  const names = found.data?.items.map(({ name }) => name) ?? [];
  return (
    <Select
      searchable
      clearable
      clearButtonProps={{ "aria-label": "Clear the customer" }}
      nothingFoundMessage={
        found.error
          ? describeError(found.error)
          : found.isFetching
            ? "Searching…"
            : "No customers match"
      }
      data={[...new Set(value ? [value, ...names] : names)]}
      value={value || null}
      onSearchChange={setTyped}
      // The clear button takes no focus, so emptying the box does the same.
      onBlur={({ target }) => value && !target.value && onChange("")}
      onChange={(name) => onChange(name ?? "")}
      {...select}
    />
  );
}

/** The picker as a list's filter, where no customer means all of them. */
export function CustomerFilter(props: Props) {
  return <CustomerPicker aria-label="Customer" placeholder="All customers" {...props} />;
}
