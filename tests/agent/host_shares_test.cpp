#include "agent/gpus/host_shares.hpp"

#include "support/scratch.hpp"

namespace sublet::agent {
namespace {

// Two sockets of four cores. The second thread of core N is CPU N + 8, as on most servers.
HostTopology two_sockets() {
  const Scratch sys;
  sys.write("node/node0/cpulist", "0-3,8-11\n");
  sys.write("node/node1/cpulist", "4-7,12-15\n");
  sys.write("node/node0/meminfo", "Node 0 MemTotal:       104857600 kB\nNode 0 MemFree: 1 kB\n");
  sys.write("node/node1/meminfo", "Node 1 MemTotal:       209715200 kB\n");
  sys.write("node/online", "0-1\n");
  for (int cpu = 0; cpu < 16; ++cpu) {
    sys.write(fmt::format("cpu/cpu{}/topology/thread_siblings_list", cpu),
              fmt::format("{},{}\n", cpu % 8, cpu % 8 + 8));
  }
  return read_topology(sys.path());
}

std::vector<Card> divided(const std::vector<int>& numa_nodes) {
  std::vector<Card> cards;
  cards.reserve(numa_nodes.size());
  for (const int node : numa_nodes) cards.push_back({.facts = {.numa_node = node}});
  divide_host(two_sockets(), 90, cards);
  return cards;
}

TEST(HostShares, AreWholeCoresAndMemoryOfTheGpusOwnNumaNode) {
  const std::vector<Card> cards = divided({0, 0, 1, 1});
  EXPECT_THAT(cards[1].facts.cpus, ElementsAre(2, 10, 3, 11));
  EXPECT_THAT(cards[2].facts.cpus, ElementsAre(4, 12, 5, 13));
  EXPECT_EQ(cards[0].facts.cpu_millis, 4000);
  EXPECT_EQ(cards[0].facts.host_memory_bytes, 45 * kGiB);
  EXPECT_EQ(cards[3].facts.host_memory_bytes, 90 * kGiB);
}

TEST(HostShares, ComeFromTheWholeHostWhenAGpusPlaceIsUnknown) {
  const std::vector<Card> cards = divided({0, -1});
  EXPECT_FALSE(is_numa_local(two_sockets(), cards));
  EXPECT_EQ(cards[1].facts.cpu_millis, 8000);
  EXPECT_EQ(cards[1].facts.host_memory_bytes, 135 * kGiB);
}

TEST(HostShares, AreAQuotaOnSharedCpusWhenThereAreTooFew) {
  const std::vector<Card> cards = divided(std::vector<int>(16, 0));
  EXPECT_THAT(cards[15].facts.cpus, SizeIs(8));
  EXPECT_EQ(cards[15].facts.cpu_millis, 500);
}

}  // namespace
}  // namespace sublet::agent
