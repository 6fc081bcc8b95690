// The fields for who a buyer or the seller is in law.
import { NativeSelect, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import type { GetInputPropsReturnType } from "@mantine/form";
import { useMemo } from "react";
import type { Tenant } from "../api/clients";
import { countryOptions } from "../format/countries";
import { orNull } from "../forms/rules";

type Details = Tenant<"LegalDetails">;
export type LegalDraft = Record<keyof Details, string>;

const FIELDS = ["name", "address", "country", "subdivision", "tax_id", "reference"] as const;

/** A form's initial values. */
export function legalDraftOf(details: Details): LegalDraft {
  return Object.fromEntries(FIELDS.map((name) => [name, details[name] ?? ""])) as LegalDraft;
}

/** What is sent for a form's values. */
export function legalDetailsOf(draft: LegalDraft): Details {
  return Object.fromEntries(FIELDS.map((name) => [name, orNull(draft[name])])) as Details;
}

interface Props {
  form: { getInputProps: (path: string) => GetInputPropsReturnType };
  /** Where the form keeps its `LegalDraft`, such as `details`. At its top unless given. */
  path?: string;
  party?: "buyer" | "seller";
}

export function LegalDetailsFields({ form, path, party = "buyer" }: Props) {
  const field = (name: keyof Details) => form.getInputProps(path ? `${path}.${name}` : name);
  const countries = useMemo(() => [{ value: "", label: "Not given" }, ...countryOptions()], []);
  return (
    <>
      <TextInput data-autofocus label="Legal name" dir="auto" {...field("name")} />
      <Textarea label="Address" dir="auto" rows={3} resize="vertical" {...field("address")} />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NativeSelect label="Country" data={countries} {...field("country")} />
        <TextInput
          label="State or province"
          description="Its code, such as QC, where tax depends on it."
          {...field("subdivision")}
        />
        <TextInput label="Tax id" description="Such as a VAT number." {...field("tax_id")} />
        <TextInput
          label={party === "buyer" ? "Purchase order" : "Registration number"}
          description="Printed on each invoice."
          {...field("reference")}
        />
      </SimpleGrid>
    </>
  );
}
