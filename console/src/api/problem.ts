// A failed request, as the RFC 9457 document that the server sent or would have sent.
import type { Tenant } from "./clients";

export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    readonly detail: string,
    readonly requestId?: string,
    /** Set when an order found no room. */
    readonly shortage?: Tenant<"Shortage">,
  ) {
    super(detail);
  }

  get field() {
    return fieldIn(this.detail);
  }
}

/** The field that `detail` starts with, if any, and the rest of it. */
export function fieldIn(detail: string): { name: string; message: string } | null {
  const [, name, message] = /^([a-z][\w.[\]]*): (.+)$/s.exec(detail) ?? [];
  return name && message ? { name, message } : null;
}

export function unreachable(): Problem {
  return new Problem(0, "unreachable", "The server cannot be reached. Try again in a moment.");
}

/** Routes under /openai/v1 answer in OpenAI's shape. */
export function problemFrom(status: number, body: unknown): Problem {
  const sent = (typeof body === "object" && body ? body : {}) as Partial<
    Tenant<"Problem"> & Tenant<"OpenAiProblem">
  >;
  if (sent.error?.message)
    return new Problem(status, sent.error.code ?? sent.error.type, sent.error.message);
  const detail = sent.detail ?? `The server answered with status ${status}.`;
  const shortage = sent.shortage ?? undefined;
  return new Problem(status, sent.code ?? "unknown", detail, sent.request_id, shortage);
}

export async function problemIn(response: Response): Promise<Problem> {
  return problemFrom(response.status, await response.json().catch(() => null));
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Problem && statuses.includes(error.status);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Problem && codes.includes(error.code);
}

/** Whether the same request may well succeed if it is sent again shortly. */
export function isPassing(error: unknown): boolean {
  return hasStatus(error, 0, 429, 502, 503, 504);
}

/** The server words its messages for a terminal: no capital and no full stop. */
export function sentence(text: string): string {
  const capitalised = text.replace(/^[a-z]+(?=[ ,;]|$)/, (w) => w[0]?.toUpperCase() + w.slice(1));
  return /[.?!]$/.test(capitalised) ? capitalised : `${capitalised}.`;
}

export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "Something went wrong.";
  // Which command lists a thing is no help in a browser.
  return sentence(error.message.replace(/; `sublet [^`]+` lists [^;]*$/, ""));
}
