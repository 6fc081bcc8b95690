// Sends a request with the headers that the server wants, and notices when it is not answered.
import { checkConnection } from "./connection";
import { unreachable } from "./problem";

// Longer than any long poll.
const ANSWER_WITHIN_MS = 45_000;

let csrfToken = "";

export function setCsrfToken(token: string) {
  csrfToken = token;
}

// A POST that got no answer may have been carried out, so sending it again reuses its key.
let unanswered: { post: string; key: string } | null = null;

function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function exchange(request: Request, signal: AbortSignal): Promise<Response | null> {
  if (request.method !== "GET" && csrfToken) request.headers.set("X-CSRF-Token", csrfToken);
  return fetch(request, { signal }).catch((error: unknown) => {
    if (request.signal.aborted) throw error;
    return null;
  });
}

/** With no time limit and no idempotency key: for a model's reply, or a file of any size. */
export async function sendUnhurried(request: Request): Promise<Response> {
  const response = await exchange(request, request.signal);
  if (response) return response;
  void checkConnection();
  throw unreachable();
}

export async function send(request: Request): Promise<Response> {
  let attempt = null;
  if (request.method === "POST") {
    const post = `${request.url} ${await request.clone().text()}`;
    attempt = unanswered?.post === post ? unanswered : { post, key: randomKey() };
    request.headers.set("Idempotency-Key", attempt.key);
    unanswered = null;
  }

  const signal = AbortSignal.any([request.signal, AbortSignal.timeout(ANSWER_WITHIN_MS)]);
  const response = await exchange(request, signal);
  if (!response || [502, 503, 504].includes(response.status)) {
    unanswered = attempt ?? unanswered;
    void checkConnection();
  }
  if (!response) throw unreachable();
  return response;
}
