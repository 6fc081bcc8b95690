// A list's filters. They are kept in the address, so that links and the back button keep them.
import { useState } from "react";
import { useSearchParams } from "wouter";
import { SearchInput } from "./SearchInput";

export function useFilters<Filters extends Record<string, string>>(usual: Filters) {
  const [params, setParams] = useSearchParams();
  const filters = Object.fromEntries(
    Object.entries(usual).map(([name, value]) => [name, params.get(name) ?? value]),
  ) as Filters;
  function change(part: Partial<Filters>) {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(part)) {
      if (value === usual[name]) next.delete(name);
      else next.set(name, value);
    }
    setParams(next, { replace: true });
  }
  return [filters, change] as const;
}

interface Props {
  label: string;
  placeholder: string;
  value: string;
  onChange: (text: string) => void;
}

export function SearchFilter({ label, placeholder, value, onChange }: Props) {
  const [typed, setTyped] = useState(value);
  const [shown, setShown] = useState({ value, resets: 0 });
  // The box starts afresh when something other than typing changes the filter.
  if (value !== shown.value) setShown({ value, resets: shown.resets + Number(value !== typed) });
  return (
    <SearchInput
      key={shown.resets}
      aria-label={label}
      placeholder={placeholder}
      miw={240}
      defaultValue={value}
      onSearch={(text = "") => {
        setTyped(text);
        onChange(text);
      }}
    />
  );
}
