// The parts of an order that most launches leave alone.
import { NativeSelect, SimpleGrid, Stack, Textarea, TextInput } from "@mantine/core";
import { PasswordField } from "../../accounts/fields";
import { Panel } from "../../display/Panel";
import type { ApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { ON_FAULT, ON_FAULT_OPTIONS } from "../../leases/faults";
import type { Product } from "../../leases/products";
import classes from "./Launch.module.css";
import { onPowerOff, OWN_IMAGE, type Draft } from "./order";

const ON_EXIT = [
  { value: "keep", label: "Keep the pod running, and billed" },
  { value: "stop", label: "Stop it, and keep its disk" },
  { value: "terminate", label: "Terminate it" },
];

const HINTS: Record<Product, string> = {
  pod: "Command, environment, secrets, ports and faults",
  vm: "Ports, power-off and faults",
  metal: "Faults",
};

export function Advanced({ form, product }: { form: ApiForm<Draft>; product: Product }) {
  const isPod = product === "pod";
  const field = (name: keyof Draft) => ({ ...VERBATIM, ...form.getInputProps(name) });
  return (
    <Panel flush>
      <details className={classes.advanced}>
        <summary>
          Advanced <span>{HINTS[product]}</span>
        </summary>
        <Stack>
          {isPod && (
            <Textarea
              label="Command"
              description="Replaces the image’s command. Quotes work as in a shell; for pipes or variables, use sh -c '…'."
              rows={2}
              resize="vertical"
              {...field("command")}
            />
          )}
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            {isPod && (
              <>
                <Textarea
                  label="Environment"
                  description="NAME=value, one to a line."
                  rows={3}
                  resize="vertical"
                  {...field("env")}
                />
                <Textarea
                  label="Secrets"
                  description="The same, but stored encrypted and never shown again."
                  rows={3}
                  resize="vertical"
                  {...field("secrets")}
                />
              </>
            )}
            {product !== "metal" && (
              <>
                <TextInput
                  label="HTTP ports"
                  description="Each gets a link that needs a sign-in."
                  placeholder="8888, 6006"
                  {...field("http_ports")}
                />
                <TextInput
                  label="Public TCP ports"
                  description="Anyone can connect to these."
                  {...field("ports")}
                />
              </>
            )}
            {isPod && form.values.template === OWN_IMAGE && (
              <>
                <TextInput
                  label="Registry user name"
                  description="For a private image."
                  {...field("username")}
                />
                <PasswordField
                  label="Registry password or token"
                  autoComplete="new-password"
                  {...form.getInputProps("password")}
                />
              </>
            )}
            {isPod && (
              <NativeSelect
                label="When the command ends"
                data={ON_EXIT}
                {...form.getInputProps("on_exit")}
              />
            )}
            {product === "vm" && (
              <NativeSelect
                label="When it powers itself off"
                data={ON_EXIT.filter(({ value }) => value !== "keep")}
                {...form.getInputProps("on_exit")}
                value={onPowerOff(form.values)}
              />
            )}
            <NativeSelect
              label="After a hardware fault"
              description={ON_FAULT[form.values.on_fault].meaning}
              data={ON_FAULT_OPTIONS}
              {...form.getInputProps("on_fault")}
            />
          </SimpleGrid>
        </Stack>
      </details>
    </Panel>
  );
}
