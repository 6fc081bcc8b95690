// A metal node's BMC and cabling, between the API and their form.
import type { Operator } from "../../api/clients";
import { orNull } from "../../forms/rules";
import { required } from "../../forms/useApiForm";

export type Settings = Operator<"MetalSettings">;
export type Trust = "pin" | "authority" | "any";

export const TRUST_NAMES: Record<Trust, string> = {
  pin: "One with this public key",
  authority: "One from a trusted authority",
  any: "Any certificate",
};

export const BOOT_NAMES: Record<NonNullable<Settings["boot"]>, string> = {
  pxe: "From the network (PXE)",
  media: "From virtual media",
};

export function trustOf({ bmc_pin, bmc_unverified }: Settings): Trust {
  return bmc_pin ? "pin" : bmc_unverified ? "any" : "authority";
}

/** With no `saved`, a new node's. */
export function draftOf(saved?: Settings) {
  return {
    bmc: saved?.bmc ?? "",
    bmc_user: saved?.bmc_user ?? "",
    trust: saved ? trustOf(saved) : "pin",
    bmc_pin: saved?.bmc_pin ?? "",
    serial: saved?.serial ?? "",
    mac: saved?.mac ?? "",
    boot: saved?.boot ?? "pxe",
    boot_drive: saved?.boot_drive ?? "",
    address: saved?.address ?? "",
    gateway: saved?.gateway ?? "",
    switch: saved?.switch ?? "",
    port: saved?.port ?? "",
    private_mac: saved?.private_mac ?? "",
    private_port: saved?.private_port ?? "",
  };
}

export interface SettingsDraft {
  settings: ReturnType<typeof draftOf>;
  bmc_password: string;
}

export const SETTINGS_RULES = {
  bmc: required("Enter its URL."),
  bmc_user: required("Enter an account on the BMC."),
  bmc_pin: (text: string, { settings }: SettingsDraft) =>
    settings.trust === "pin" ? required("Enter the key’s SHA-256.")(text) : null,
  serial: required("Enter the serial number."),
  mac: required("Enter a MAC address."),
  address: required("Enter an address."),
  gateway: required("Enter a gateway."),
  switch: required("Enter a switch."),
  port: required("Enter a port."),
};

export function settingsOf({ settings: typed }: SettingsDraft): Settings {
  return {
    bmc: typed.bmc.trim(),
    bmc_user: typed.bmc_user.trim(),
    bmc_pin: typed.trust === "pin" ? typed.bmc_pin.trim() : null,
    bmc_unverified: typed.trust === "any",
    serial: typed.serial.trim(),
    mac: typed.mac.trim(),
    boot: typed.boot,
    boot_drive: orNull(typed.boot_drive),
    address: typed.address.trim(),
    gateway: typed.gateway.trim(),
    switch: typed.switch.trim(),
    port: typed.port.trim(),
    private_mac: orNull(typed.private_mac),
    private_port: orNull(typed.private_port),
  };
}
