// The inputs for a metal node's BMC and cabling, at enrolment and at a retry.
import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { Fold } from "../../forms/Fold";
import type { ApiForm } from "../../forms/useApiForm";
import { VERBATIM } from "../../forms/verbatim";
import { BOOT_NAMES, TRUST_NAMES, type SettingsDraft } from "./settings";

const PAIRS = { base: 1, xs: 2 };

const choicesOf = (names: Record<string, string>) =>
  Object.entries(names).map(([value, label]) => ({ value, label }));

interface Props<Values> {
  form: ApiForm<Values>;
  /** The input that follows the BMC's user. */
  password?: ReactNode;
}

export function SettingsFields<Values extends SettingsDraft>({ form, password }: Props<Values>) {
  const { trust, boot, boot_drive, private_port } = form.values.settings;
  const input = (name: keyof SettingsDraft["settings"]) => form.getInputProps(`settings.${name}`);
  const field = (name: keyof SettingsDraft["settings"]) => ({ ...VERBATIM, ...input(name) });
  return (
    <>
      <SimpleGrid cols={PAIRS}>
        <TextInput label="BMC’s URL" placeholder="https://10.0.9.21" {...field("bmc")} />
        <TextInput
          label="Server’s serial number"
          description="No machine that has another is erased."
          {...field("serial")}
        />
        <TextInput label="BMC user" {...field("bmc_user")} />
        {password}
        <NativeSelect
          label="Certificate to trust"
          description={trust === "any" && "Whoever answers at that URL is sent the password."}
          data={choicesOf(TRUST_NAMES)}
          {...input("trust")}
        />
        {trust === "pin" && (
          <TextInput
            label="Public key"
            description="Its SHA-256, in base64."
            {...field("bmc_pin")}
          />
        )}
      </SimpleGrid>
      <SimpleGrid cols={PAIRS}>
        <TextInput label="Tenants’ address" placeholder="203.0.113.21/24" {...field("address")} />
        <TextInput label="Gateway" placeholder="203.0.113.1" {...field("gateway")} />
        <TextInput
          label="Switch"
          description="A name from metal.switches in Sublet’s settings."
          {...field("switch")}
        />
        <TextInput label="Switch port" placeholder="swp7" {...field("port")} />
        <TextInput
          label="MAC address"
          description="Of the port that it boots from."
          placeholder="0c:42:a1:00:12:34"
          {...field("mac")}
        />
      </SimpleGrid>
      <Fold
        title="Boot and private networks"
        hint="Optional"
        startsOpen={Boolean(boot !== "pxe" || boot_drive || private_port)}
      >
        <SimpleGrid cols={PAIRS}>
          <NativeSelect
            label="Start the installer"
            data={choicesOf(BOOT_NAMES)}
            {...input("boot")}
          />
          <TextInput
            label="Boot drive"
            description="Its serial number. If empty, the smallest."
            {...field("boot_drive")}
          />
          <TextInput
            label="Second MAC address"
            description="Of a port for tenants’ private networks."
            {...field("private_mac")}
          />
          <TextInput label="Second switch port" {...field("private_port")} />
        </SimpleGrid>
      </Fold>
    </>
  );
}
