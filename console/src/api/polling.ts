// Long polls. They run beside the cache, since a refresh would otherwise wait for them.
import { useDocumentVisibility } from "@mantine/hooks";
import { useEffect } from "react";
import { checkConnection } from "./connection";

const BETWEEN_POLLS_MS = 200;
const AFTER_FAILURE_MS = 3000;

export interface Poll {
  /** Asks once, and says whether to ask again. */
  ask: (signal: AbortSignal) => Promise<boolean>;
  onError: (error: unknown) => void;
}

async function repeat({ ask, onError }: Poll, signal: AbortSignal) {
  while (!signal.aborted) {
    let pause = BETWEEN_POLLS_MS;
    try {
      if (!(await ask(signal))) return;
    } catch (error) {
      if (signal.aborted) return;
      onError(error);
      await checkConnection();
      pause = AFTER_FAILURE_MS;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/**
 * Starts afresh whenever `poll` changes identity. A hidden tab does not poll, because a browser's
 * tabs share six connections to a server.
 */
export function useLongPoll(poll: Poll | null) {
  const visible = useDocumentVisibility() === "visible";
  useEffect(() => {
    if (!poll || !visible) return;
    const stop = new AbortController();
    void repeat(poll, stop.signal);
    return () => stop.abort();
  }, [poll, visible]);
}
