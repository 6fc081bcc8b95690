// Usage: bench-packing NODES.csv PODS.csv
// Prints the percentage of GPU capacity that Sublet, FGD and best fit have allocated at 130%
// demand, as the mean of ten seeds. docs/performance.md gives the method.
#include <cmath>
#include <future>
#include <random>

#include "host/files.hpp"
#include "planning/pack.hpp"
#include "rivals.hpp"

namespace {

using namespace sublet;
using planning::Request;
using planning::Space;

constexpr int kFirstSeed = 42, kSeeds = 10;
constexpr int kDemandPercent = 130;

struct Run {
  std::vector<Space> nodes;
  std::vector<Request> arrivals;
  double capacity = 0;
};

// Unlike std::shuffle, this is the same with every standard library.
template <class T>
void shuffle(std::vector<T>& items, std::mt19937_64& random) {
  for (size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[random() % left]);
}

Run prepare(const std::vector<Space>& nodes, const std::vector<Request>& trace, int seed) {
  std::mt19937_64 random(seed);
  Run run{nodes, trace};
  for (const Space& node : nodes)
    run.capacity += static_cast<double>(node.cards.size()) * planning::kWholeCard;
  const auto most = static_cast<int64_t>(run.capacity * kDemandPercent / 100);
  shuffle(run.arrivals, random);
  int64_t demand = 0;
  for (const Request& request : trace) demand += request.millis_in_all();
  for (; demand > most; run.arrivals.pop_back()) demand -= run.arrivals.back().millis_in_all();
  for (const Request* copy = &trace[random() % trace.size()];
       (demand += copy->millis_in_all()) <= most; copy = &trace[random() % trace.size()])
    run.arrivals.push_back(*copy);
  shuffle(run.nodes, random);
  return run;
}

template <class Policy>
double allocation(const Run& run, Policy policy) {
  double arrived = 0, allocated = 0, sum = 0, points = 0;
  for (const Request& request : run.arrivals) {
    const double part = 100 * static_cast<double>(request.millis_in_all()) / run.capacity;
    arrived += part;
    if (policy.place(request)) allocated += part;
    if (std::lround(arrived) != kDemandPercent) continue;
    sum += allocated;
    ++points;
  }
  return sum / points;
}

Result<> compare(const char* nodes_file, const char* pods_file) {
  std::vector<Space> nodes;
  for (const planning::NamedNode& node :
       TRY(planning::read_nodes(TRY(host::read_file(nodes_file)), {})))
    nodes.push_back(node.space);
  auto pods = TRY(planning::read_requests(TRY(host::read_file(pods_file)), {}));
  std::ranges::sort(pods, {}, &planning::NamedRequest::name);
  std::vector<Request> trace;
  trace.reserve(pods.size());
  for (const planning::NamedRequest& pod : pods) trace.push_back(pod.request);
  if (std::ranges::none_of(trace, &Request::cards))
    return invalid("{} asks for no GPUs", pods_file);

  double ours = 0, fgd = 0, best_fit = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kSeeds; ++seed) {
    const Run run = prepare(nodes, trace, seed);
    auto slowest = std::async(std::launch::async,
                              [&] { return allocation(run, bench::Rival(run.nodes, trace)); });
    ours += allocation(run, planning::Pack(run.nodes)) / kSeeds;
    best_fit += allocation(run, bench::Rival(run.nodes)) / kSeeds;
    fgd += slowest.get() / kSeeds;
  }
  fmt::print("{{\"ours\": {:.2f}, \"fgd\": {:.2f}, \"best_fit\": {:.2f}}}\n", ours, fgd, best_fit);
  return {};
}

}  // namespace

int main(int count, char** values) {
  const Result<> ran = count == 3 ? compare(values[1], values[2])
                                  : invalid("usage: bench-packing NODES.csv PODS.csv");
  if (!ran) fmt::print(stderr, "{}\n", ran.error().detail);
  return ran ? 0 : 1;
}
