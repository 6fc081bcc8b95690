// A chat with a model. It is held in memory only, and ends with the screen.
import { useEffect, useRef, useState } from "react";
import { cache } from "../../api/cache";
import type { Tenant } from "../../api/clients";
import { followSession } from "../../forms/useAction";
import type { Counts } from "../../inference/prices";
import { complete, type Message } from "./completion";

export interface Asking {
  offer: Tenant<"ModelOffer">;
  project: string | undefined;
  system: string;
  temperature?: number;
  max_tokens?: number;
}

export interface Turn {
  id: number;
  offer: Tenant<"ModelOffer">;
  prompt: string;
  askedAt: number;
  state: "running" | "done" | "stopped" | "failed";
  text: string;
  reasoning: string;
  isCutShort: boolean;
  firstTokenMs?: number;
  counts?: Counts;
}

/** A turn that got no answer is left out, since many models insist that the two sides alternate. */
function messagesOf(system: string, turns: Turn[], prompt: string): Message[] {
  const said = (role: Message["role"], content: string) => ({ role, content });
  return [
    ...(system.trim() ? [said("system", system)] : []),
    ...turns.flatMap((turn) =>
      turn.text ? [said("user", turn.prompt), said("assistant", turn.text)] : [],
    ),
    said("user", prompt),
  ];
}

export function useChat() {
  const [turns, setTurns] = useState<Turn[]>([]);
  const [failure, setFailure] = useState<unknown>(null);
  const running = useRef<AbortController>(null);
  const lastId = useRef(0);
  useEffect(() => () => running.current?.abort(), []);

  /** False if it was refused, in which case the chat is as it was. */
  async function ask(prompt: string, asking: Asking): Promise<boolean> {
    const { offer, project, system, ...sampling } = asking;
    const question = {
      model: offer.name,
      messages: messagesOf(system, turns, prompt),
      ...sampling,
    };
    const { signal } = (running.current = new AbortController());
    const began = performance.now();
    const id = ++lastId.current;
    let turn: Turn = {
      ...{ id, offer, prompt, askedAt: Date.now() },
      ...{ state: "running", text: "", reasoning: "", isCutShort: false },
    };
    function change(part: Partial<Turn>) {
      const changed = (turn = { ...turn, ...part });
      setTurns((all) => all.map((each) => (each.id === id ? changed : each)));
    }

    setFailure(null);
    setTurns([...turns, turn]);
    try {
      for await (const piece of complete(question, project, signal)) {
        const hasBegun = piece.text !== "" || piece.reasoning !== "";
        change({
          text: turn.text + piece.text,
          reasoning: turn.reasoning + piece.reasoning,
          isCutShort: turn.isCutShort || piece.isCutShort,
          firstTokenMs: turn.firstTokenMs ?? (hasBegun ? performance.now() - began : undefined),
          counts: piece.counts ?? turn.counts,
        });
      }
      change({ state: "done" });
    } catch (error) {
      change({ state: signal.aborted ? "stopped" : "failed" });
      if (!signal.aborted && !followSession(error)) setFailure(error);
    }
    void cache.invalidateQueries({ queryKey: ["balance"] });

    const wasRefused = turn.state === "failed" && turn.firstTokenMs === undefined;
    if (wasRefused) setTurns((all) => all.filter((each) => each.id !== id));
    return !wasRefused;
  }

  const stop = () => running.current?.abort();

  function clear() {
    stop();
    setTurns([]);
    setFailure(null);
  }

  return { turns, failure, busy: turns.at(-1)?.state === "running", ask, stop, clear };
}
