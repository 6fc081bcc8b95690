// The one card that follows the pointer or the keyboard from GPU to GPU.
import { Paper, Portal } from "@mantine/core";
import type { ReactNode } from "react";

const WIDTH = 290;
const MARGIN = 8;

export function Tip({ cell, children }: { cell: DOMRect; children: ReactNode }) {
  const centred = cell.left + (cell.width - WIDTH) / 2;
  const left = Math.max(MARGIN, Math.min(centred, innerWidth - WIDTH - 3 * MARGIN));
  const side =
    cell.top > innerHeight / 2 ? { bottom: innerHeight - cell.top + 4 } : { top: cell.bottom + 4 };
  return (
    <Portal>
      {/* The cell's own label says the same to a screen reader. */}
      <Paper
        aria-hidden
        withBorder
        shadow="lg"
        p="sm"
        w={WIDTH}
        style={{ position: "fixed", zIndex: 150, pointerEvents: "none", left, ...side }}
      >
        {children}
      </Paper>
    </Portal>
  );
}
