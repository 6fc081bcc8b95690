// A pod's output or a machine's serial console, followed as it is written.
import { Button } from "@mantine/core";
import { ScrollText } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { call, tenantApi } from "../../api/clients";
import { saveFile } from "../../api/download";
import { useLongPoll, type Poll } from "../../api/polling";
import { isPassing } from "../../api/problem";
import { Empty, Failed, Loading } from "../../display/states";
import { ROW_BUTTON } from "../../forms/DialogButton";
import type { Lease } from "../../leases/lease";
import classes from "./Screen.module.css";

const KEPT_CHARACTERS = 8_000_000;
const SHOWN_CHARACTERS = 200_000;

/** Drops colours, and what a progress bar has drawn over. */
function plain(text: string): string {
  return text
    .replace(/\p{Cc}\[[\d;?]*[a-z]/giu, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

function useLog({ id, state }: Lease) {
  const [text, setText] = useState<string>();
  const [error, setError] = useState<unknown>();
  const offset = useRef<number>(undefined);
  const poll = useMemo<Poll>(
    () => ({
      async ask(signal) {
        const query = { offset: offset.current, wait: offset.current !== undefined };
        const piece = await call(
          tenantApi.GET("/v1/leases/{id}/logs", { params: { path: { id }, query }, signal }),
        );
        if (signal.aborted) return false;
        offset.current = piece.next_offset;
        setText((before = "") => (before + piece.text).slice(-KEPT_CHARACTERS));
        setError(undefined);
        // Between being ordered and running, a pod has no output but will have.
        return !piece.complete || !["stopped", "ended", "failed"].includes(state);
      },
      onError: setError,
    }),
    [id, state],
  );
  useLongPoll(poll);
  return { text, error };
}

export function Logs({ lease }: { lease: Lease }) {
  const { text, error } = useLog(lease);
  const view = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  const shown = useMemo(() => plain(text?.slice(-SHOWN_CHARACTERS) ?? ""), [text]);
  useLayoutEffect(() => {
    if (following.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [shown]);

  if (error && !(text && isPassing(error))) return <Failed error={error} />;
  if (text === undefined) return <Loading />;
  if (!text) {
    const source = lease.machine ? "its serial console" : "the command";
    return <Empty icon={ScrollText} title="No output" text={`What ${source} prints shows here.`} />;
  }
  return (
    <>
      <pre
        ref={view}
        className={classes.log}
        role="log"
        aria-label="Output"
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {shown}
      </pre>
      <div className={classes.bar}>
        <span>{text.length > SHOWN_CHARACTERS && "Older output is in the download."}</span>
        <Button {...ROW_BUTTON} onClick={() => saveFile(`${lease.name}.log`, text)}>
          Download
        </Button>
      </div>
    </>
  );
}
