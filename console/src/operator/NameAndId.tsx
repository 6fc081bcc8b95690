// The first two fields of a template or a support tier. An id is fixed once it has been saved.
import { SimpleGrid, TextInput } from "@mantine/core";
import type { ApiForm } from "../forms/useApiForm";

interface Props<Values> {
  form: ApiForm<Values>;
  example: string;
  isSaved: boolean;
  idDescription?: string;
}

export function NameAndId<Values extends { id: string; name: string }>(props: Props<Values>) {
  const { form, example, isSaved, idDescription } = props;
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <TextInput
        label="Name"
        placeholder={example}
        data-autofocus
        {...form.getInputProps("name")}
      />
      <TextInput
        label="Id"
        placeholder={example.toLowerCase()}
        description={idDescription}
        readOnly={isSaved}
        variant={isSaved ? "filled" : undefined}
        {...form.getInputProps("id")}
      />
    </SimpleGrid>
  );
}
