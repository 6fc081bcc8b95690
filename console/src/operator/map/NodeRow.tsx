// One node's row of the map.
import { ChartPie } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { CLASS_NAMES, isShare } from "../../leases/isolation";
import { NodeBadge } from "../nodes/NodeBadge";
import { conditionOf, CONDITIONS, type MapGpu, type MapNode } from "./conditions";
import { Eighths } from "./Eighths";
import classes from "./Grid.module.css";
import type { GpuTest } from "./matching";

/** Column 0 is the node's name, and its GPUs follow. */
export function cellId(node: MapNode, column: number): string {
  return `map-${node.id}-${column}`;
}

function describe(node: MapNode, gpu: MapGpu): string {
  const holders = gpu.holders.map(
    (holder) => `${holder.organisation} holds ${holder.eighths} of 8 eighths`,
  );
  const state = CONDITIONS[conditionOf(node, gpu)].label;
  const shares = isShare(gpu.isolation) ? `, in ${CLASS_NAMES[gpu.isolation]} shares` : "";
  return [`${node.name} GPU ${gpu.index}: ${state}${shares}`, ...holders].join(". ");
}

function caption(node: MapNode, gpu: MapGpu): string {
  const condition = conditionOf(node, gpu);
  const [first] = gpu.holders;
  if (!first || !["leased", "silent"].includes(condition)) return CONDITIONS[condition].label;
  return isShare(gpu.isolation) ? CLASS_NAMES[gpu.isolation] : first.organisation;
}

interface Props {
  node: MapNode;
  row: number;
  activeColumn: number | null;
  matches: GpuTest;
}

export const NodeRow = memo(function NodeRow({ node, row, activeColumn, matches }: Props) {
  const cell = (column: number) => ({
    id: cellId(node, column),
    "data-row": row,
    "data-column": column,
    "data-active": activeColumn === column || undefined,
  });
  return (
    <div
      role="row"
      aria-rowindex={row + 1}
      className={classes.row}
      style={{ top: `calc(${row} * var(--row-height))` }}
    >
      <div role="rowheader" className={classes.node} {...cell(0)}>
        <Link href={`/nodes/${node.id}`} tabIndex={-1}>
          {node.name}
        </Link>
        {node.off_sale_reasons.length > 0 && <NodeBadge node={node} />}
        <span className={classes.model}>{node.gpu_model || "No GPUs"}</span>
      </div>
      {node.gpus.map((gpu, index) => {
        const condition = conditionOf(node, gpu);
        const { icon, colour } = CONDITIONS[condition];
        const Icon = condition === "leased" && isShare(gpu.isolation) ? ChartPie : icon;
        return (
          <div
            key={gpu.uuid}
            role="gridcell"
            aria-label={describe(node, gpu)}
            className={classes.gpu}
            data-passed-over={!matches(node, gpu) || undefined}
            {...cell(index + 1)}
          >
            <Eighths condition={condition} shares={gpu.holders.map((holder) => holder.eighths)} />
            <div className={classes.caption}>
              <Icon size={12} color={`var(--mantine-color-${colour}-text)`} />
              <span>{caption(node, gpu)}</span>
            </div>
          </div>
        );
      })}
    </div>
  );
});
