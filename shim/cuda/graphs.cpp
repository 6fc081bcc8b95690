// Graphs. Their allocation nodes, however they were added, are found when the graph is instantiated
// and charged when it is uploaded or launched, which is when the driver backs them.
#include "account.hpp"
#include "pacer.hpp"
#include "pools.hpp"

using namespace shim;

namespace {

struct Allocating {
  uint64_t key;
  uint64_t largest;  // Nodes may reuse each other's memory, so only this much is sure to be needed.
};

constinit Mutex mutex;
constinit Table<Allocating> table;
constinit std::atomic<bool> any_allocates = false;

uint64_t largest_allocation(Handle graph) {
  size_t count = 0;
  if (real::cuGraphGetNodes(graph, nullptr, &count) != kSuccess || count == 0) return 0;
  auto* nodes = static_cast<Handle*>(std::calloc(count, sizeof(Handle)));
  if (nodes == nullptr || real::cuGraphGetNodes(graph, nodes, &count) != kSuccess) count = 0;
  uint64_t largest = 0;
  for (Handle node : std::span(nodes, count)) {
    unsigned type = 0;
    AllocationNode allocation{};
    if (real::cuGraphNodeGetType(node, &type) == kSuccess && type == kAllocationNode &&
        real::cuGraphMemAllocNodeGetParams(node, &allocation) == kSuccess &&
        allocation.pool.location.type == kOnDevice) {
      largest = std::max<uint64_t>(largest, allocation.bytes);
    }
  }
  std::free(static_cast<void*>(nodes));
  return largest;
}

template <class Instantiate, class... Arguments>
Status instantiate(Instantiate& call, Handle* out, Handle graph, Arguments... arguments) {
  const uint64_t largest = largest_allocation(graph);
  if (largest > 0) pools::watch_graphs();
  const Status status = make_measured(
      0, [&] { return call(out, graph, arguments...); },
      [&] {
        real::cuGraphExecDestroy(*out);
        pools::trim();
      });
  if (status != kSuccess) return status;
  const Lock lock(mutex);
  // A handle may be that of a graph which ended with its context.
  table.take(key_of(*out));
  if (largest > 0 && table.put({key_of(*out), largest})) any_allocates = true;
  return status;
}

// An upload backs a graph's memory without running it, so it can still be refused.
Status back(Handle graph, Handle stream) {
  if (!any_allocates.load(std::memory_order_relaxed)) return kSuccess;
  mutex.lock();
  const Allocating* found = table.find(key_of(graph));
  const uint64_t largest = found == nullptr ? 0 : found->largest;
  mutex.unlock();
  if (largest == 0 || is_capturing(stream)) return kSuccess;
  const auto reserved = [] {
    uint64_t bytes = 0;
    real::cuDeviceGetGraphMemAttribute(0, kGraphReserved, &bytes);
    return bytes;
  };
  const auto upload = [&] { return real::cuGraphUpload(graph, stream); };
  const auto undo = [&] {
    real::cuStreamSynchronize(stream);
    pools::trim();
  };
  const uint64_t had = reserved();
  if (had < largest) return make_measured(largest - had, upload, undo);
  const Status status = upload();
  return status != kSuccess || reserved() <= had ? status
                                                 : make_measured(0, [] { return kSuccess; }, undo);
}

template <class Launch>
Status launch(Launch& call, Handle graph, Handle given, Handle stream) {
  const Status status = back(graph, stream);
  return status != kSuccess ? status
                            : pacer::launch(stream, graph, 1, [&] { return call(graph, given); });
}

}  // namespace

Status cuGraphInstantiate(Handle* out, Handle graph, Handle* node, char* log, size_t size) {
  return instantiate(real::cuGraphInstantiate, out, graph, node, log, size);
}
Status cuGraphInstantiate_v2(Handle* out, Handle graph, Handle* node, char* log, size_t size) {
  return instantiate(real::cuGraphInstantiate_v2, out, graph, node, log, size);
}
Status cuGraphInstantiateWithFlags(Handle* out, Handle graph, unsigned long long flags) {
  return instantiate(real::cuGraphInstantiateWithFlags, out, graph, flags);
}
Status cuGraphInstantiateWithParams(Handle* out, Handle graph, void* parameters) {
  return instantiate(real::cuGraphInstantiateWithParams, out, graph, parameters);
}
Status cuGraphInstantiateWithParams_ptsz(Handle* out, Handle graph, void* parameters) {
  return instantiate(real::cuGraphInstantiateWithParams_ptsz, out, graph, parameters);
}

Status cuGraphExecDestroy(Handle graph) {
  mutex.lock();
  table.take(key_of(graph));
  mutex.unlock();
  return unmake_measured([&] { return real::cuGraphExecDestroy(graph); });
}

Status cuGraphUpload(Handle graph, Handle stream) {
  const Status status = back(graph, stream);
  return status != kSuccess ? status : real::cuGraphUpload(graph, stream);
}
Status cuGraphUpload_ptsz(Handle graph, Handle stream) {
  const Status status = back(graph, per_thread(stream));
  return status != kSuccess ? status : real::cuGraphUpload_ptsz(graph, stream);
}

Status cuGraphLaunch(Handle graph, Handle stream) {
  return launch(real::cuGraphLaunch, graph, stream, stream);
}
Status cuGraphLaunch_ptsz(Handle graph, Handle stream) {
  return launch(real::cuGraphLaunch_ptsz, graph, stream, per_thread(stream));
}
