// Uploads a file of requests, and starts a batch of them.
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Problem, problemIn } from "../../api/problem";
import { sendUnhurried } from "../../api/transport";
import type { Batch } from "./batch";

const FIRST_LINE_BYTES = 32 * 2 ** 20;
// Metadata takes 512 bytes, and a character up to four.
const TITLE_CHARACTERS = 128;

const badFile = (why: string) => new Problem(400, "invalid_file", `file: ${why}`);

async function endpointOf(file: File): Promise<string> {
  const head = await file.slice(0, FIRST_LINE_BYTES).text();
  const first = /\S[^\n]*/.exec(head);
  if (!first) throw badFile("it has no requests");
  const line = `line ${head.slice(0, first.index).split("\n").length}`;
  let request: { url?: unknown } | null;
  try {
    request = JSON.parse(first[0]) as typeof request;
  } catch {
    throw badFile(`${line} is not JSON; each line is one request, as a JSON object`);
  }
  if (typeof request?.url === "string") return request.url;
  throw badFile(`${line} has no "url", such as "/v1/chat/completions"`);
}

async function upload(file: File, project: string | undefined): Promise<Tenant<"OpenAiFile">> {
  const body = new FormData();
  body.set("purpose", "batch");
  body.set("file", file);
  const headers = project ? { "OpenAI-Project": project } : undefined;
  const response = await sendUnhurried(
    new Request("/openai/v1/files", { method: "POST", headers, body }),
  );
  if (!response.ok) throw await problemIn(response);
  return (await response.json()) as Tenant<"OpenAiFile">;
}

export async function startBatch(file: File, project: string | undefined): Promise<Batch> {
  const endpoint = await endpointOf(file);
  const { id } = await upload(file, project);
  const metadata = { description: [...file.name].slice(0, TITLE_CHARACTERS).join("") };
  const body = { input_file_id: id, endpoint, completion_window: "24h", metadata };
  try {
    return await call(tenantApi.POST("/openai/v1/batches", { body }));
  } catch (error) {
    // Only a refusal shows that no batch was made, and so that nothing needs the file.
    if (!(error instanceof Problem && error.status >= 400 && error.status < 500)) throw error;
    await tenantApi
      .DELETE("/openai/v1/files/{id}", { params: { path: { id } } })
      .catch(() => undefined);
    const { field } = error;
    throw field?.name === "endpoint" ? badFile(`for each line’s "url", ${field.message}`) : error;
  }
}
