#include "agent/gpus/host_shares.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"

namespace sublet::agent {
namespace {

// Reads "0-3,8".
std::vector<int> read_cpu_list(const host::Path& file) {
  std::vector<int> cpus;
  const std::string list = host::read_value(file);
  for (const std::string_view run : text::split(list, ',')) {
    const auto ends = text::split(run, '-');
    const auto first = text::to_integer(ends.front()), last = text::to_integer(ends.back());
    for (int64_t cpu = first.value_or(0); last && cpu <= *last; ++cpu)
      cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

int64_t read_memory(const host::Path& meminfo) {
  const std::string content = host::read_value(meminfo);
  const auto words = text::words(content);
  const auto label = std::ranges::find(words, "MemTotal:");
  return words.end() - label < 2 ? 0 : text::to_integer(label[1]).value_or(0) * kKiB;
}

void divide(const NumaNode& node, int percent_of_memory, std::span<Card* const> cards) {
  const size_t cpus = node.cpus.size(), count = cards.size();
  for (size_t i = 0; i < count; ++i) {
    protocol::GpuFacts& facts = cards[i]->facts;
    // With fewer CPUs than GPUs, all are shared and only the quota divides them.
    const auto own = cpus < count ? std::span(node.cpus)
                                  : std::span(node.cpus).subspan(i * (cpus / count), cpus / count);
    facts.cpus.assign(own.begin(), own.end());
    facts.cpu_millis = static_cast<int64_t>(cpus < count ? 1000 * cpus / count : 1000 * own.size());
    facts.host_memory_bytes =
        node.memory_bytes / kMiB * percent_of_memory / 100 / std::ssize(cards) * kMiB;
  }
}

}  // namespace

HostTopology read_topology(const host::Path& system) {
  HostTopology host;
  for (const host::Path& folder : host::list_folder(system / "node")) {
    const std::string name = folder.filename();
    const auto number = name.starts_with("node") ? text::to_integer(name.substr(4)) : std::nullopt;
    if (number)
      host[static_cast<int>(*number)] = {read_cpu_list(folder / "cpulist"),
                                         read_memory(folder / "meminfo")};
  }
  // A kernel built without NUMA has no such folders.
  if (host.empty())
    host[-1] = {read_cpu_list(system / "cpu/online"), sysconf(_SC_PHYS_PAGES) * getpagesize()};
  for (auto& [number, node] : host) {
    std::map<int, int> core_of;
    for (const int cpu : node.cpus) {
      const auto threads =
          read_cpu_list(system / fmt::format("cpu/cpu{}/topology/thread_siblings_list", cpu));
      core_of[cpu] = threads.empty() ? cpu : threads.front();
    }
    std::ranges::sort(node.cpus, {}, [&](int cpu) { return std::pair(core_of[cpu], cpu); });
  }
  return host;
}

bool is_numa_local(const HostTopology& host, std::span<const Card> cards) {
  return std::ranges::all_of(cards, [&](const Card& card) {
    const auto node = host.find(card.facts.numa_node);
    return card.facts.numa_node >= 0 && node != host.end() && !node->second.cpus.empty() &&
           node->second.memory_bytes > 0;
  });
}

void divide_host(const HostTopology& host, int percent_of_memory, std::span<Card> cards) {
  const bool local = is_numa_local(host, cards);
  NumaNode whole;
  for (const auto& [number, node] : host) {
    // Memory with no CPU beside it is a GPU's own, on machines where the kernel sees that.
    if (node.cpus.empty()) continue;
    whole.cpus.insert(whole.cpus.end(), node.cpus.begin(), node.cpus.end());
    whole.memory_bytes += node.memory_bytes;
  }
  std::map<int, std::vector<Card*>> groups;
  for (Card& card : cards) groups[local ? card.facts.numa_node : 0].push_back(&card);
  for (const auto& [number, group] : groups)
    divide(local ? host.at(number) : whole, percent_of_memory, group);
}

}  // namespace sublet::agent
