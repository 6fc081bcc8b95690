// A stand-in for an inference engine, on loopback. It runs no model: it repeats the last message
// of a chat, and reports counts of tokens that are made up and always the same.
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type { Json } from "./cloud";
import { listen } from "./program";

const USAGE = {
  prompt_tokens: 1000,
  completion_tokens: 500,
  total_tokens: 1500,
  prompt_tokens_details: { cached_tokens: 400 },
};

/** Messages that it treats otherwise. */
export const CUES = {
  /** Its stream begins, and then says nothing until it is hung up on. */
  stall: "Stall",
  /** It sends nothing at all until `release` is called. */
  hold: "Hold",
  /** Its stream ends with an error. */
  breakOff: "Break off",
  /** It answers with status 400. */
  refuse: "Refuse",
};

function stream(response: ServerResponse, said: string) {
  const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  response.writeHead(200, { "Content-Type": "text/event-stream" });
  for (const content of ["You ", "said: ", said]) send({ choices: [{ delta: { content } }] });
  if (said === CUES.stall) return;
  if (said === CUES.breakOff) {
    send({ error: { message: "the stand-in ran out of memory" } });
    return response.end();
  }
  send({ choices: [{ delta: {}, finish_reason: "stop" }] });
  send({ choices: [], usage: USAGE });
  response.end("data: [DONE]\n\n");
}

function answer(response: ServerResponse, status: number, body: object) {
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}

export async function startStandInEngine() {
  const requests: { body: Json; key?: string }[] = [];
  const open = new Set<ServerResponse>();
  const held: (() => void)[] = [];

  const server = createServer(async (request, response) => {
    if (request.method === "GET") return answer(response, 200, { data: [] });
    const body: Json = await json(request);
    requests.push({ body, key: request.headers.authorization });
    open.add(response.on("close", () => open.delete(response)));
    const said = body.messages.at(-1).content;
    if (said === CUES.hold) await new Promise<void>((resolve) => held.push(resolve));
    if (said === CUES.refuse) return answer(response, 400, { error: { message: "refused" } });
    if (body.stream) return stream(response, said);
    const message = { role: "assistant", content: `You said: ${said}` };
    answer(response, 200, { choices: [{ message, finish_reason: "stop" }], usage: USAGE });
  });

  return {
    url: `http://127.0.0.1:${await listen(server)}/v1`,
    requests,
    inFlight: () => open.size,
    release: () => held.splice(0).forEach((resume) => resume()),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export type StandInEngine = Awaited<ReturnType<typeof startStandInEngine>>;
