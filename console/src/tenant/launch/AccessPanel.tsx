// What an order is called, which project it is in, and the key that opens it.
import { NativeSelect, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { Panel } from "../../display/Panel";
import { plural } from "../../format/quantity";
import { PublicKeyField } from "../../forms/PublicKeyField";
import type { ApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { NOUNS, type Product } from "../../leases/products";
import { NO_FITTINGS, type Draft } from "./order";
import { useProjectChoices, useSavedKeys } from "./useOrderFields";

interface Props {
  form: ApiForm<Draft>;
  product: Product;
  /** Its host may have no browser terminal. */
  sshOnly?: boolean;
}

function describeKeys(saved: number, { product, sshOnly }: Props): string {
  if (saved > 0)
    return `Optional: ${plural(saved, "saved key")} will open this ${NOUNS[product]} anyway.`;
  if (sshOnly) return "Another operator’s host has no browser terminal, so SSH is the only way in.";
  return product === "pod"
    ? "Optional: with no key, use the browser terminal, or save a key later."
    : "It is given to the image’s default user at the first boot.";
}

export function AccessPanel(props: Props) {
  const { form, product } = props;
  const projects = useProjectChoices();
  const saved = useSavedKeys()(form.values);
  return (
    <Panel title="Name and access">
      <Stack>
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <TextInput
            label="Name"
            placeholder="Made up if left empty"
            autoComplete="off"
            autoCapitalize="none"
            {...form.getInputProps("name")}
          />
          <NativeSelect
            label="Project"
            data={projects}
            {...form.getInputProps("project")}
            onChange={({ target }) => form.setValues({ project: target.value, ...NO_FITTINGS })}
          />
          {product !== "pod" && (
            <TextInput
              label="Hostname"
              placeholder="Its name, if left empty"
              {...VERBATIM}
              {...form.getInputProps("hostname")}
            />
          )}
        </SimpleGrid>
        <PublicKeyField
          label="SSH public key"
          rows={2}
          description={describeKeys(saved, props)}
          {...form.getInputProps("ssh_public_key")}
        />
      </Stack>
    </Panel>
  );
}
