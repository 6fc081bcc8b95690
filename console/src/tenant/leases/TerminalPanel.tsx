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
  lost: "The connection was lost.",
  refused: "The terminal could not be opened.",
};

const SHELL = {
  title: "A shell in your pod",
  ready: "It needs no SSH key.",
  early: "It can be opened once the pod is up.",
  start: "Open terminal",
  again: "New shell",
  ended: "The shell has ended.",
};

const SERIAL_CONSOLE: typeof SHELL = {
  title: "Your VM’s serial console",
  ready:
    "It works when SSH does not. Press Enter for a prompt; logging in needs a password that you have set.",
  early: "It can be opened once the VM is up. Until then, see its console log.",
  start: "Open serial console",
  again: "Connect again",
  ended: "The console was closed.",
};

export function TerminalPanel({ lease }: { lease: Lease }) {
  const [shells, setShells] = useState(0);
  const [state, setState] = useState<ShellState>("connecting");
  const { ref, toggle, fullscreen } = useFullscreen<HTMLDivElement>();
  const words = { ...WORDS, ...(lease.machine ? SERIAL_CONSOLE : SHELL) };

  function open() {
    setState("connecting");
    setShells(shells + 1);
  }

  if (shells === 0) {
    return (
      <Empty
        icon={SquareTerminal}
        title={words.title}
        text={isDelivered(lease) ? words.ready : words.early}
        action={
          <Button disabled={!isDelivered(lease)} onClick={open}>
            {words.start}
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
        <span role="status">{words[state]}</span>
        <Group gap={4}>
          {state !== "connecting" && state !== "open" && (
            <Button {...ROW_BUTTON} onClick={open}>
              {words.again}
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
