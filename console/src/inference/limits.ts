// Limits on inference requests, as a form holds them.
import type { Tenant } from "../api/clients";
import { unlessEmpty } from "../forms/rules";

export type Limits = Tenant<"TokenLimits">;
export type TypedLimits = Record<keyof Limits, string>;

const KIB = 1024;

const count = unlessEmpty((text) =>
  /^[1-9]\d{0,12}$/.test(text.trim()) ? null : "Enter a whole number above zero, or nothing.",
);

export const LIMIT_RULES = {
  requests_per_minute: count,
  tokens_per_minute: count,
  request_bytes: unlessEmpty((text) =>
    /^\d{1,9}(\.\d+)?$/.test(text.trim()) && Number(text) > 0
      ? null
      : "Enter a size, such as 512, or nothing.",
  ),
};

export function typedLimits(limits?: Limits): TypedLimits {
  return {
    requests_per_minute: String(limits?.requests_per_minute ?? ""),
    tokens_per_minute: String(limits?.tokens_per_minute ?? ""),
    request_bytes: limits?.request_bytes ? String(limits.request_bytes / KIB) : "",
  };
}

export function limitsOf(typed: TypedLimits): Limits {
  const read = (text: string, unit = 1) => (text.trim() ? Math.ceil(Number(text) * unit) : null);
  return {
    requests_per_minute: read(typed.requests_per_minute),
    tokens_per_minute: read(typed.tokens_per_minute),
    request_bytes: read(typed.request_bytes, KIB),
  };
}
