// Which nodes and GPUs the map's search and filters pick out.
import { conditionOf, type MapGpu, type MapNode } from "./conditions";

export interface MapFilter {
  search: string;
  model: string;
  condition: string;
  isolation: string;
}

export type GpuTest = (node: MapNode, gpu: MapGpu) => boolean;

export function gpuTest({ search, condition, isolation }: MapFilter): GpuTest {
  const words = search.trim().toLowerCase();
  const found = (...texts: string[]) => texts.some((text) => text.toLowerCase().includes(words));
  const isId = (...ids: string[]) => ids.some((id) => id.toLowerCase() === words);
  return (node, gpu) =>
    (!condition || conditionOf(node, gpu) === condition) &&
    (!isolation || gpu.isolation === isolation) &&
    (found(node.name) ||
      isId(node.id, gpu.uuid) ||
      gpu.holders.some((h) => found(h.organisation, h.lease_name) || isId(h.org, h.lease)));
}

export function matchingNodes(nodes: MapNode[], filter: MapFilter): MapNode[] {
  const test = gpuTest(filter);
  const words = filter.search.trim().toLowerCase();
  return nodes.filter(
    (node) =>
      (!filter.model || node.gpu_model === filter.model) &&
      (node.gpus.length === 0
        ? !filter.condition && !filter.isolation && node.name.toLowerCase().includes(words)
        : node.gpus.some((gpu) => test(node, gpu))),
  );
}
