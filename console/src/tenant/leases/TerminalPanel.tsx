// Opens and closes the browser terminal. The emulator is fetched when one is first opened.
import { Button, Group, Kbd } from "@mantine/core";
import { useFullscreen } from "@mantine/hooks";
import { SquareTerminal } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Empty } from "../../display/states";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { isDelivered, type Lease } from "../../leases/lease";
import classes from "./Screen.module.css";
import type { ShellState } from "./Terminal";

const Terminal = lazy(() => import("./Terminal"));

const WORDS = {
  connecting: "Connecting…",
  open: (
    <>
      Connected. <Kbd size="xs">Shift</Kbd> + <Kbd size="xs">Tab</Kbd> leaves the terminal.
    </>
  ),
  ended: "The shell has ended.",
  lost: "The connection was lost.",
  refused: "The terminal could not be opened.",
};

export function TerminalPanel({ lease }: { lease: Lease }) {
  const [shells, setShells] = useState(0);
  const [state, setState] = useState<ShellState>("connecting");
  const { ref, toggle, fullscreen } = useFullscreen<HTMLDivElement>();

  function open() {
    setState("connecting");
    setShells(shells + 1);
  }

  if (shells === 0) {
    return (
      <Empty
        icon={SquareTerminal}
        title="A shell in your pod"
        text={isDelivered(lease) ? "It needs no SSH key." : "It can be opened once the pod is up."}
        action={
          <Button disabled={!isDelivered(lease)} onClick={open}>
            Open terminal
          </Button>
        }
      />
    );
  }
  return (
    <div ref={ref} className={classes.frame}>
      <div className={classes.screen}>
        <Suspense>
          <Terminal key={shells} lease={lease.id} onState={setState} />
        </Suspense>
      </div>
      <div className={classes.bar}>
        <span role="status">{WORDS[state]}</span>
        <Group gap={4}>
          {state !== "connecting" && state !== "open" && (
            <Button {...ROW_BUTTON} onClick={open}>
              New shell
            </Button>
          )}
          {document.fullscreenEnabled && (
            <Button {...ROW_BUTTON} onClick={() => void toggle()}>
              {fullscreen ? "Leave full screen" : "Full screen"}
            </Button>
          )}
        </Group>
      </div>
    </div>
  );
}
