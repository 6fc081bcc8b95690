// The map's rows. Only those in view exist, so its cost does not grow with the fleet.
import { Modal } from "@mantine/core";
import { useMediaQuery, useViewportSize, useWindowEvent } from "@mantine/hooks";
import { useRef, useState, type CSSProperties, type KeyboardEvent, type MouseEvent } from "react";
import { flushSync } from "react-dom";
import { useLocation } from "wouter";
import type { MapNode } from "./conditions";
import { GpuDetails } from "./GpuDetails";
import classes from "./Grid.module.css";
import type { GpuTest } from "./matching";
import { moved, within, type Place } from "./movement";
import { cellId, NodeRow } from "./NodeRow";
import { Strip } from "./Strip";
import { Tip } from "./Tip";

const SPARE_ROWS = 4;
const PAGE_ABOVE_AND_BELOW = 260;

function placeOf(event: MouseEvent): Place | null {
  const cell = (event.target as Element).closest<HTMLElement>("[data-column]");
  return cell && { row: Number(cell.dataset.row), column: Number(cell.dataset.column) };
}

export function Grid({ nodes, matches }: { nodes: MapNode[]; matches: GpuTest }) {
  const [, navigate] = useLocation();
  const scroller = useRef<HTMLDivElement>(null);
  const narrow = useMediaQuery("(max-width: 47.99em)", false, { getInitialValueInEffect: false });
  const rowHeight = narrow ? 84 : 56;
  const viewport = useViewportSize().height || innerHeight;
  const pageRows = Math.max(5, Math.floor((viewport - PAGE_ABOVE_AND_BELOW) / rowHeight));

  const [topRow, setTopRow] = useState(0);
  const [chosen, setChosen] = useState<Place>({ row: 0, column: 1 });
  const [tip, setTip] = useState<(Place & { cell: DOMRect; scrollTop: number }) | null>(null);
  // Held by id, because a refresh may move the node to another row.
  const [opened, setOpened] = useState<{ node: string; gpu: string } | null>(null);
  useWindowEvent("scroll", () => setTip(null));

  const active = within(nodes, chosen);
  const activeNode = nodes[active.row];
  const first = Math.max(0, Math.min(topRow, nodes.length - pageRows) - SPARE_ROWS);
  const count = Math.min(pageRows + 2 * SPARE_ROWS + 1, nodes.length - first);
  // The active row always exists, or aria-activedescendant would point at nothing.
  const inView = Array.from({ length: count }, (_, index) => first + index);
  const rows = [...new Set([...inView, active.row])].sort((a, b) => a - b);

  function cellAt({ row, column }: Place) {
    const node = nodes[row];
    return node && document.getElementById(cellId(node, column));
  }

  function showTip(place: Place | null) {
    const cell = place && place.column > 0 && cellAt(place)?.getBoundingClientRect();
    setTip(cell ? { ...place, cell, scrollTop: scroller.current?.scrollTop ?? 0 } : null);
  }

  function goTo(place: Place) {
    flushSync(() => setChosen(place));
    cellAt(place)?.parentElement?.scrollIntoView({ block: "nearest" });
    // After the scroll's own event, which hides the tip.
    requestAnimationFrame(() => showTip(place));
  }

  function open({ row, column }: Place) {
    const node = nodes[row];
    const gpu = node?.gpus[column - 1];
    setTip(null);
    if (node && gpu) setOpened({ node: node.id, gpu: gpu.uuid });
    else if (node) navigate(`/nodes/${node.id}`);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.metaKey) return;
    const next = moved(active, event, pageRows);
    if (next) goTo(within(nodes, next));
    else if (event.key === "Enter" || event.key === " ") open(active);
    else if (event.key === "Escape") setTip(null);
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent) {
    const place = placeOf(event);
    if (!place || place.column === 0) return;
    setChosen(place);
    open(place);
  }

  function onPointerMove(event: MouseEvent) {
    const place = placeOf(event);
    if (place?.row !== tip?.row || place?.column !== tip?.column) showTip(place);
  }

  const tipNode = tip && nodes[tip.row];
  const tipGpu = tip && tipNode?.gpus[tip.column - 1];
  const openedNode = opened && nodes.find((node) => node.id === opened.node);
  const openedGpu = opened && openedNode?.gpus.find((gpu) => gpu.uuid === opened.gpu);
  const layout = {
    "--row-height": `${rowHeight}px`,
    "--columns": nodes.reduce((most, node) => Math.max(most, node.gpus.length), 8),
    maxHeight: (pageRows + 0.5) * rowHeight,
  } as CSSProperties;

  return (
    <>
      {nodes.length > 2 * pageRows && (
        <Strip
          nodes={nodes}
          topRow={topRow}
          pageRows={pageRows}
          onPick={(row) => scroller.current?.scrollTo({ top: (row - pageRows / 2) * rowHeight })}
        />
      )}
      <div
        ref={scroller}
        role="grid"
        aria-label="GPUs by node"
        aria-describedby="map-keys"
        aria-rowcount={nodes.length}
        aria-activedescendant={activeNode && cellId(activeNode, active.column)}
        tabIndex={0}
        className={classes.grid}
        style={layout}
        onScroll={({ currentTarget: { scrollTop } }) => {
          setTopRow(Math.floor(scrollTop / rowHeight));
          if (scrollTop !== tip?.scrollTop) setTip(null);
        }}
        onKeyDown={onKeyDown}
        onClick={onClick}
        onFocus={({ target }) => target.matches("[role=grid]:focus-visible") && goTo(active)}
        onBlur={() => setTip(null)}
        onPointerMove={(event) => event.pointerType === "mouse" && onPointerMove(event)}
        onPointerLeave={() => setTip(null)}
      >
        <div role="rowgroup" style={{ position: "relative", height: nodes.length * rowHeight }}>
          {rows.map((row) => {
            const node = nodes[row];
            const activeColumn = row === active.row ? active.column : null;
            return node && <NodeRow key={node.id} {...{ node, row, activeColumn, matches }} />;
          })}
        </div>
      </div>
      {tipNode && tipGpu && !opened && (
        <Tip cell={tip.cell}>
          <GpuDetails node={tipNode} gpu={tipGpu} />
        </Tip>
      )}
      <Modal opened={Boolean(openedGpu)} onClose={() => setOpened(null)} title="GPU">
        {openedNode && openedGpu && <GpuDetails node={openedNode} gpu={openedGpu} linked />}
      </Modal>
    </>
  );
}
