// Simulated graphs. Their allocations are backed at upload or launch, and stay so until a trim.
#include <algorithm>

#include "process.hpp"

using namespace sim;

namespace {

struct Executable : Object {
  Nanoseconds duration = 0;
  uint64_t allocates = 0, keeps = 0;
};

bool resize_graph_memory(Gpu& gpu, uint64_t bytes) {
  bytes = round_up(bytes, 2 * kMiB);
  if (bytes > gpu.graph_reserved && !gpu.take(bytes - gpu.graph_reserved, false)) return false;
  if (bytes < gpu.graph_reserved) gpu.give_back(gpu.graph_reserved - bytes, false);
  gpu.graph_reserved = bytes;
  return true;
}

template <class Body>
Status once_uploaded(Handle handle, Body body) {
  return in_context([&](Process& self, Gpu& gpu) {
    const auto* graph = self.find<Executable>(handle);
    if (graph == nullptr) return kInvalidHandle;
    if (!resize_graph_memory(gpu, std::max(gpu.graph_reserved, gpu.graph_used + graph->allocates)))
      return kOutOfMemory;
    return body(self, gpu, *graph);
  });
}

}  // namespace

Handle sim::add_node(Process& self, Handle graph, Nanoseconds duration, uint64_t allocates) {
  auto node = std::make_unique<Node>();
  node->duration = duration;
  node->allocates = allocates;
  node->address = self.next_id;
  return self.find<Graph>(graph)->nodes.emplace_back(
      Process::handle_of(self.add(std::move(node), nullptr, allocates)));
}

Status cuGraphCreate(Handle* out, unsigned) {
  return enter([&](Process& self) {
    return give(out, Process::handle_of(self.add(std::make_unique<Graph>(), nullptr)));
  });
}
Status cuGraphDestroy(Handle graph) {
  return enter([&](Process& self) { return self.remove<Graph>(graph); });
}

Status cuGraphAddMemAllocNode(Handle* out, Handle graph, const Handle*, size_t,
                              AllocationNode* node) {
  return enter([&](Process& self) {
    if (self.find<Graph>(graph) == nullptr) return kInvalidHandle;
    *out = add_node(self, graph, 0, node->bytes);
    return give(&node->address, self.find<Node>(*out)->address);
  });
}

Status cuGraphGetNodes(Handle handle, Handle* out, size_t* count) {
  return enter([&](Process& self) {
    const auto* graph = self.find<Graph>(handle);
    if (graph == nullptr) return kInvalidHandle;
    if (out == nullptr) return give(count, graph->nodes.size());
    *count = std::min(*count, graph->nodes.size());
    std::copy_n(graph->nodes.begin(), *count, out);
    return kSuccess;
  });
}

Status cuGraphNodeGetType(Handle handle, unsigned* out) {
  return enter([&](Process& self) {
    const auto* node = self.find<Node>(handle);
    return node == nullptr ? kInvalidHandle : give(out, node->allocates > 0 ? kAllocationNode : 0);
  });
}

Status cuGraphMemAllocNodeGetParams(Handle handle, AllocationNode* out) {
  return enter([&](Process& self) {
    const auto* node = self.find<Node>(handle);
    if (node == nullptr) return kInvalidHandle;
    return give(out, AllocationNode{.pool = {.type = kPinned, .location = {kOnDevice, 0}},
                                    .bytes = node->allocates,
                                    .address = node->address});
  });
}

Status cuGraphInstantiateWithFlags(Handle* out, Handle handle, unsigned long long) {
  return in_context([&](Process& self, Gpu&) {
    const auto* graph = self.find<Graph>(handle);
    if (graph == nullptr) return kInvalidHandle;
    auto executable = std::make_unique<Executable>();
    for (Handle each : graph->nodes) {
      const Node& node = *self.find<Node>(each);
      executable->duration += node.duration;
      executable->allocates += node.allocates;
      executable->keeps += node.freed ? 0 : node.allocates;
    }
    return give(out, Process::handle_of(self.add(std::move(executable), Process::current())));
  });
}

Status cuGraphExecDestroy(Handle graph) {
  return enter([&](Process& self) { return self.remove<Executable>(graph); });
}
Status cuGraphUpload(Handle graph, Handle) {
  return once_uploaded(graph, [](Process&, Gpu&, const Executable&) { return kSuccess; });
}

Status cuGraphLaunch(Handle handle, Handle stream) {
  return once_uploaded(handle, [&](Process& self, Gpu& gpu, const Executable& graph) {
    gpu.graph_used += graph.keeps;
    return enqueue(self, stream, graph.duration);
  });
}

Status cuGraphUpload_ptsz(Handle graph, Handle stream) { return cuGraphUpload(graph, stream); }
Status cuGraphLaunch_ptsz(Handle graph, Handle stream) { return cuGraphLaunch(graph, stream); }

Status cuDeviceGetGraphMemAttribute(Device device, unsigned attribute, void* value) {
  return enter([&](Process& self) {
    const Gpu* gpu = self.gpu(device);
    if (gpu == nullptr) return kInvalidDevice;
    return attribute == kGraphReserved ? give(static_cast<uint64_t*>(value), gpu->graph_reserved)
                                       : kNotSupported;
  });
}

Status cuDeviceGraphMemTrim(Device device) {
  return enter([&](Process& self) {
    Gpu* gpu = self.gpu(device);
    return gpu != nullptr && resize_graph_memory(*gpu, gpu->graph_used) ? kSuccess : kInvalidDevice;
  });
}
