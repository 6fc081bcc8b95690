// One shell in a pod, drawn by xterm.js and carried by a WebSocket.
import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Emulator } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { useEffect, useRef } from "react";
import { MONOSPACE } from "../../brand/theme";

export type ShellState = "connecting" | "open" | "ended" | "lost" | "refused";

// A long paste goes in pieces, since the server limits the size of a frame.
const FRAME_BYTES = 16_384;

function connect(emulator: Emulator, lease: string, onState: (state: ShellState) => void) {
  const socket = new WebSocket(`ws${location.origin.slice(4)}/v1/leases/${lease}/terminal`);
  socket.binaryType = "arraybuffer";
  let opened = false;

  function send(frame: string | Uint8Array) {
    if (socket.readyState === WebSocket.OPEN) socket.send(frame);
  }
  function type(bytes: Uint8Array) {
    for (let at = 0; at < bytes.length; at += FRAME_BYTES) send(bytes.slice(at, at + FRAME_BYTES));
  }
  const sendSize = () => send(JSON.stringify({ columns: emulator.cols, rows: emulator.rows }));

  emulator.onResize(sendSize);
  emulator.onData((text) => type(new TextEncoder().encode(text)));
  emulator.onBinary((bytes) => type(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
  socket.onopen = () => {
    opened = true;
    sendSize();
    onState("open");
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => emulator.write(new Uint8Array(data));
  socket.onclose = ({ wasClean }) => onState(!opened ? "refused" : wasClean ? "ended" : "lost");
  return () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}

interface Props {
  lease: string;
  /** Must keep its identity between renders, or another shell is opened. */
  onState: (state: ShellState) => void;
}

export default function Terminal({ lease, onState }: Props) {
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = place.current;
    if (!element) return;
    const emulator = new Emulator({
      fontFamily: MONOSPACE,
      fontSize: 13,
      lineHeight: 1.2,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
      theme: { background: "#0d1016", foreground: "#e7e9ee" },
    });
    // Every other key goes to the shell, so a keyboard needs this one to get out.
    emulator.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === "Tab" && shiftKey));
    const fitter = new FitAddon();
    emulator.loadAddon(fitter);
    emulator.open(element);
    const fit = () => element.clientWidth > 0 && fitter.fit();
    const observer = new ResizeObserver(fit);
    observer.observe(element);
    fit();
    emulator.focus();
    const disconnect = connect(emulator, lease, onState);
    return () => {
      disconnect();
      observer.disconnect();
      emulator.dispose();
    };
  }, [lease, onState]);
  return <div ref={place} />;
}
