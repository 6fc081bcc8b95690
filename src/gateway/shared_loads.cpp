#include "gateway/shared_loads.hpp"

#include "base/json.hpp"

namespace sublet::gateway {
namespace {

constexpr Duration kLoadLife = 3s;

struct ReplicaLoad {
  LeaseId lease;
  int64_t in_flight = 0;
};
SUBLET_RECORD(ReplicaLoad, lease, in_flight)

struct ToldLoad {
  std::string gateway;
  ModelId model;
  int64_t peak = 0;
  Duration waited{};
  std::vector<ReplicaLoad> replicas;
};
SUBLET_RECORD(ToldLoad, gateway, model, peak, waited, replicas)

}  // namespace

std::vector<std::string> topics_of(const std::string& gateway,
                                   const control::inference::Loads& loads) {
  std::vector<std::string> topics;
  for (const auto& [model, load] : loads) {
    // A full queue counts as the longest wait, which is more than a duration's text can say.
    ToldLoad told{gateway, model, load.peak, std::min<Duration>(load.waited, 365 * 24h)};
    for (const auto& [lease, replica] : load.replicas) {
      if (replica.in_flight > 0) told.replicas.push_back({lease, replica.in_flight});
    }
    if (told.peak > 0 || !told.replicas.empty())
      topics.push_back(std::string(kLoadTopic) + json::print(told));
  }
  return topics;
}

void HeardLoads::hear(std::string_view topic, Duration now) {
  const auto told = json::parse<ToldLoad>(topic.substr(kLoadTopic.size()));
  if (!told) return;
  Heard heard{now, {told->peak, told->waited}};
  for (const ReplicaLoad& replica : told->replicas)
    heard.load.replicas[replica.lease].in_flight = replica.in_flight;
  heard_[{told->model, told->gateway}] = std::move(heard);
}

void HeardLoads::add_to(control::inference::Loads& loads, Duration now) {
  std::erase_if(heard_, [&](const auto& each) { return now - each.second.at > kLoadLife; });
  for (const auto& [whose, heard] : heard_) {
    const auto load = loads.find(whose.first);
    if (load == loads.end()) continue;
    load->second.peak += heard.load.peak;
    load->second.waited = std::max(load->second.waited, heard.load.waited);
    for (const auto& [lease, replica] : heard.load.replicas)
      load->second.replicas[lease].in_flight += replica.in_flight;
  }
}

}  // namespace sublet::gateway
