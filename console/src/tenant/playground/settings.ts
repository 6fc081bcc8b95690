// What a chat's requests are sent with, as it is typed.
import { unlessEmpty } from "../../forms/rules";

export const NO_SETTINGS = { project: "", system: "", temperature: "", max_tokens: "" };

export type Settings = typeof NO_SETTINGS;

export const SETTING_RULES = {
  temperature: unlessEmpty((text) =>
    /^\d?\.?\d+$/.test(text.trim()) && Number(text) <= 2 ? null : "Enter a number from 0 to 2.",
  ),
  max_tokens: unlessEmpty((text) =>
    /^[1-9]\d{0,8}$/.test(text.trim()) ? null : "Enter a whole number above zero.",
  ),
};

export function samplingOf({ temperature, max_tokens }: Settings) {
  const numberOf = (text: string) => (text.trim() ? Number(text) : undefined);
  return { temperature: numberOf(temperature), max_tokens: numberOf(max_tokens) };
}
