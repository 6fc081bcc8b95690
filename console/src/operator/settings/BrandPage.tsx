// The operator's name, logo, colour and terms.
import { SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { EmailField } from "../../accounts/fields";
import { call, operatorApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Columns, Panel } from "../../display/Panel";
import { Form } from "../../forms/Form";
import { announce } from "../../forms/useAction";
import { required, useApiForm } from "../../forms/useApiForm";
import { Page } from "../../shell/Page";
import { BrandPreview } from "./BrandPreview";
import { LogoPanel } from "./LogoPanel";

const isColour = (text: string) => /^#[0-9a-f]{6}$/i.test(text.trim());
const WELL = {
  width: 24,
  height: 26,
  padding: 0,
  border: 0,
  background: "none",
  cursor: "pointer",
};

export default function BrandPage() {
  const { brand } = useStorefront();
  const form = useApiForm({
    initialValues: Object.fromEntries(
      Object.entries(brand).map(([name, value]) => [name, value ?? ""]),
    ) as Record<keyof typeof brand, string>,
    validate: {
      name: required("Enter a name."),
      colour: (text) => (isColour(text) ? null : "Write it like #2563eb."),
    },
    submit: (body) => call(operatorApi.PUT("/operator/v1/brand", { body })),
    onDone: () => announce("The brand was saved."),
  });
  const colour = isColour(form.values.colour)
    ? form.values.colour.trim().toLowerCase()
    : brand.colour;
  return (
    <Page
      title="Brand"
      description="It applies to the storefront, both consoles, mail and invoices."
    >
      <Columns
        aside={
          <>
            <Panel title="Preview">
              <BrandPreview {...form.values} colour={colour} />
            </Panel>
            <LogoPanel />
          </>
        }
      >
        <Panel>
          <Form form={form} submitLabel="Save brand">
            <SimpleGrid cols={{ base: 1, xs: 2 }}>
              <TextInput label="Name" {...form.getInputProps("name")} />
              <TextInput
                label="Colour"
                description="A pale one is darkened behind white text."
                spellCheck={false}
                leftSection={
                  <input
                    type="color"
                    aria-label="Pick a colour"
                    style={WELL}
                    value={colour}
                    onChange={(event) => form.setFieldValue("colour", event.target.value)}
                  />
                }
                {...form.getInputProps("colour")}
              />
            </SimpleGrid>
            <TextInput
              label="Tagline"
              description="Optional. The storefront’s headline."
              {...form.getInputProps("tagline")}
            />
            <SimpleGrid cols={{ base: 1, xs: 2 }}>
              <TextInput
                label="Legal name"
                description="Optional. The issuer on invoices."
                {...form.getInputProps("legal_name")}
              />
              <EmailField
                label="Support email"
                autoComplete="off"
                description="Optional. Shown to customers."
                {...form.getInputProps("support_email")}
              />
            </SimpleGrid>
            <Textarea
              label="Terms of service"
              description="Optional plain text. People accept it when they sign up."
              rows={6}
              resize="vertical"
              dir="auto"
              {...form.getInputProps("terms")}
            />
            <Textarea
              label="Invoice terms"
              description="Optional plain text, such as your address and tax number. Each new invoice keeps a copy."
              rows={3}
              resize="vertical"
              dir="auto"
              {...form.getInputProps("invoice_terms")}
            />
          </Form>
        </Panel>
      </Columns>
    </Page>
  );
}
