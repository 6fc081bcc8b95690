// Asks a model for the next message of a chat, and reads it as it comes.
import { Problem, problemFrom, problemIn } from "../../api/problem";
import { sendUnhurried } from "../../api/transport";
import type { Counts } from "../../inference/prices";
import { eventsOf } from "./events";

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface Question {
  model: string;
  messages: Message[];
  temperature?: number;
  max_tokens?: number;
}

export interface Piece {
  text: string;
  reasoning: string;
  isCutShort: boolean;
  counts?: Counts;
}

interface Chunk {
  error?: unknown;
  choices?: {
    delta?: { content?: unknown; reasoning_content?: unknown; reasoning?: unknown };
    finish_reason?: string | null;
  }[];
  usage?: {
    prompt_tokens?: unknown;
    completion_tokens?: unknown;
    prompt_tokens_details?: { cached_tokens?: unknown } | null;
  } | null;
}

// An engine's chunks are passed on as it wrote them, so no field's type is certain.
const textIn = (value: unknown) => (typeof value === "string" ? value : "");
const countIn = (value: unknown) => (Number.isSafeInteger(value) ? Math.max(0, Number(value)) : 0);

function pieceOf({ choices, usage }: Chunk): Piece {
  const { delta, finish_reason } = choices?.[0] ?? {};
  const input = countIn(usage?.prompt_tokens);
  return {
    text: textIn(delta?.content),
    reasoning: textIn(delta?.reasoning_content ?? delta?.reasoning),
    isCutShort: finish_reason === "length",
    counts: usage
      ? {
          input_tokens: input,
          cached_tokens: Math.min(input, countIn(usage.prompt_tokens_details?.cached_tokens)),
          output_tokens: countIn(usage.completion_tokens),
        }
      : undefined,
  };
}

/** Throws a `Problem` if it is refused, or breaks off. */
export async function* complete(
  question: Question,
  project: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Piece> {
  const response = await sendUnhurried(
    new Request("/openai/v1/chat/completions", {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(project && { "OpenAI-Project": project }),
      },
      body: JSON.stringify({ ...question, stream: true, stream_options: { include_usage: true } }),
      signal,
    }),
  );
  if (!response.ok || !response.body) throw await problemIn(response);
  try {
    for await (const data of eventsOf(response.body)) {
      if (data === "[DONE]") return;
      const chunk = JSON.parse(data) as Chunk;
      if (chunk.error) throw problemFrom(502, chunk);
      yield pieceOf(chunk);
    }
  } catch (error) {
    if (error instanceof Problem || signal.aborted) throw error;
  }
  throw new Problem(0, "broken_off", "the connection was lost before the reply ended");
}
