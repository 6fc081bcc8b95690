// A refused request, with the RFC 9457 document that the server sent or would have sent.
import type { components } from "../src/api/generated/tenant.js";
import type { Reply } from "../src/api/replies.js";

export type Problem = Reply<components["schemas"]["Problem"]>;

export class ProblemError extends Error {
  override readonly name = "ProblemError";
  readonly status: number;
  /** Stable, for programs. It is `unknown` if something else answered, such as a proxy. */
  readonly code: string;

  constructor(
    readonly problem: Problem,
    /** The reply's headers, such as `Retry-After`. */
    readonly headers: Headers,
  ) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
  }
}

/** OpenAI's and Lambda's routes answer in those services' shape. */
interface ForeignProblem {
  error?: { code?: string | null; type?: string; message?: string };
}

export function problemError(response: Response, body: unknown): ProblemError {
  const { status, statusText, headers } = response;
  const sent: Partial<Problem> & ForeignProblem = typeof body === "object" && body ? body : {};
  const { error, ...document } = sent;
  const fallback = {
    type: "about:blank",
    title: statusText,
    code: error?.code ?? error?.type ?? "unknown",
    detail: error?.message ?? `the server answered with status ${status}`,
    request_id: headers.get("X-Request-Id") ?? "",
    shortage: null,
  };
  return new ProblemError({ ...fallback, ...document, status }, headers);
}
