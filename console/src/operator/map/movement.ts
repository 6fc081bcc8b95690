// Where each key moves in the map, following the ARIA grid pattern.
import type { MapNode } from "./conditions";

export interface Place {
  row: number;
  column: number;
}

export function within(nodes: MapNode[], { row, column }: Place): Place {
  const clamp = (value: number, last: number) => Math.max(0, Math.min(value, last));
  const kept = clamp(row, nodes.length - 1);
  return { row: kept, column: clamp(column, nodes[kept]?.gpus.length ?? 0) };
}

/** Null for a key that does not move. The place may lie outside the map. */
export function moved(
  { row, column }: Place,
  { key, ctrlKey }: { key: string; ctrlKey: boolean },
  pageRows: number,
): Place | null {
  const places: Record<string, Place> = {
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    PageUp: { row: row - pageRows, column },
    PageDown: { row: row + pageRows, column },
    Home: { row: ctrlKey ? 0 : row, column: 0 },
    End: { row: ctrlKey ? Infinity : row, column: Infinity },
  };
  return places[key] ?? null;
}
