// What ./dev bench shares runs. The simulated card's own counters are the measure.
#include <algorithm>
#include <cmath>

#include "agent/check/rig.hpp"
#include "card.hpp"

namespace {

using namespace sublet;
using agent::Load;
using agent::Surroundings;

struct Tenant {
  int64_t eighths;
  host::Arguments work;
  bool is_busy = true;
};

struct Outcome {
  double worst = 0;            // Points from a busy tenant's due, over the whole run.
  double worst_in_second = 0;  // The same in any one second.
  double busy = 0;
  std::string parts;
};

int64_t median(std::vector<int64_t> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

struct LaunchCost {
  int64_t launch_ns = 0;
};
SUBLET_RECORD(LaunchCost, launch_ns)

class Bench {
 public:
  explicit Bench(const agent::Survey& survey)
      : survey_(survey),
        card_(*sim::SharedCard::open("/run/driver/dev/nvidia0", sim::SharedCard::Use::management)) {
  }

  // Through the shim and bare, taking turns.
  Result<std::pair<int64_t, int64_t>> time_launches() const {
    agent::Rig rig(survey_, survey_.cards.front(), "/run/rig");
    const Surroundings share = TRY(rig.add_share(1));
    TRY(rig.add_share(7));
    std::vector<int64_t> ours, peer;
    for (int round = 0; round < 15; ++round) {
      ours.push_back(
          TRY(json::parse<LaunchCost>(TRY(host::run(share.command({"launch-cost"}))))).launch_ns);
      peer.push_back(TRY(json::parse<LaunchCost>(TRY(host::run(rig.bare.command({"launch-cost"})))))
                         .launch_ns);
    }
    return std::pair(median(ours), median(peer));
  }

  Result<Outcome> compete(const std::vector<Tenant>& tenants, bool with_shim) const {
    agent::Rig rig(survey_, survey_.cards.front(), "/run/rig");
    std::list<Load> loads;
    std::vector<double> due;
    int64_t busy_eighths = 0;
    for (const Tenant& tenant : tenants) busy_eighths += tenant.is_busy ? tenant.eighths : 0;
    for (const Tenant& tenant : tenants) {
      host::Arguments arguments = tenant.is_busy ? host::Arguments{"spin", "--seconds", "600"}
                                                 : host::Arguments{"alloc", "2", "--hold", "600"};
      arguments.insert(arguments.end(), tenant.work.begin(), tenant.work.end());
      TRY(loads
              .emplace_back(
                  TRY((with_shim ? TRY(rig.add_share(tenant.eighths)) : rig.bare).start(arguments)))
              .latest_line());
      due.push_back(tenant.is_busy ? 100.0 * static_cast<double>(tenant.eighths) /
                                         static_cast<double>(busy_eighths)
                                   : 0);
    }
    std::this_thread::sleep_for(1s);
    std::vector<sim::CardState> states{card_.look()};
    for (int second = 0; second < 10; ++second) {
      std::this_thread::sleep_for(1s);
      states.push_back(card_.look());
    }

    Outcome outcome{
        .busy = percent(states.back().busy - states.front().busy, states.front(), states.back())};
    for (size_t i = 0; const Load& load : loads) {
      const double part = part_of(load, states.front(), states.back());
      outcome.worst = std::max(outcome.worst, std::abs(part - due[i]));
      outcome.parts += fmt::format(" {:.1f}/{:.1f}", part, due[i]);
      for (size_t at = 1; at < states.size(); ++at)
        outcome.worst_in_second = std::max(
            outcome.worst_in_second, std::abs(part_of(load, states[at - 1], states[at]) - due[i]));
      ++i;
    }
    return outcome;
  }

 private:
  static double percent(sim::Nanoseconds time, const sim::CardState& from,
                        const sim::CardState& to) {
    return 100.0 * static_cast<double>(time) / static_cast<double>(to.clock - from.clock);
  }

  double part_of(const Load& load, const sim::CardState& from, const sim::CardState& to) const {
    unsigned seat = 0;
    while (card_.process_in(seat) != load.pid())
      require(++seat < to.count, "a tenant that is still running");
    return percent(to.clients[seat].done - from.clients[seat].done, from, to);
  }

  const agent::Survey& survey_;
  sim::SharedCard& card_;
};

// Those with a long step queue a second of work before they wait for the card.
std::vector<std::pair<const char*, std::vector<Tenant>>> mixes() {
  const host::Arguments tiny{"--kernel-us", "50"},
      huge{"--kernel-us", "20000", "--step-ms", "1000"},
      graphs{"--kernel-us", "50", "--graph", "200", "--step-ms", "1000"},
      long_graphs{"--kernel-us", "5000", "--graph", "4"},
      mixed{"--kernel-us", "50,50,50,50,500,50,50,2000,50,50,20000"},
      middling{"--kernel-us", "1000", "--step-ms", "1000"};
  return {{"1/8 at 20 ms, 7/8 at 50 us", {{1, huge}, {7, tiny}}},
          {"1/8 at 50 us, 7/8 at 20 ms", {{1, tiny}, {7, huge}}},
          {"1/8, 1/8, 1/4 and 1/2, with graphs",
           {{1, graphs}, {1, mixed}, {2, long_graphs}, {4, tiny}}},
          {"eight eighths",
           {{1, tiny},
            {1, huge},
            {1, graphs},
            {1, long_graphs},
            {1, mixed},
            {1, middling},
            {1, tiny},
            {1, huge}}},
          {"1/8 and 3/8 beside an idle half", {{1, graphs}, {3, mixed}, {4, {}, false}}}};
}

Result<> run(bool as_json) {
  TRY(host::run({host::helper_folder() / "sim/install-driver", "/run/driver", "h100", "1"}));
  const agent::Survey survey = TRY(agent::survey_here("/run/driver"));
  const Bench bench(survey);
  const auto [ours, peer] = TRY(bench.time_launches());
  fmt::print(
      "On the SIMULATED driver.\nAn unthrottled launch: {} ns; bare {} ns; {} ns more (target "
      "100)\n",
      ours, peer, ours - peer);
  Outcome worst{.busy = 100};
  double peers_worst = 0;
  for (const auto& [name, tenants] : mixes()) {
    const Outcome shared = TRY(bench.compete(tenants, true)),
                  bare = TRY(bench.compete(tenants, false));
    fmt::print(
        "{}\n  got/due:{}\n  within {:.1f} points (target 3), {:.1f} in any second; {:.1f}% busy "
        "(target 95); bare: {:.1f} points, {:.1f}% busy\n",
        name, shared.parts, shared.worst, shared.worst_in_second, shared.busy, bare.worst,
        bare.busy);
    std::fflush(stdout);
    worst = {std::max(worst.worst, shared.worst),
             std::max(worst.worst_in_second, shared.worst_in_second),
             std::min(worst.busy, shared.busy)};
    peers_worst = std::max(peers_worst, bare.worst);
  }
  if (!as_json) return {};
  fmt::print(
      R"({{"ours":{},"peer":{},"unit":"ns","ratio":{:.2f},"met":{},"simulated":true,"worst_points":{:.1f},"worst_points_in_a_second":{:.1f},"least_busy_percent":{:.1f},"peer_worst_points":{:.1f}}})"
      "\n",
      ours, peer, static_cast<double>(ours) / static_cast<double>(peer),
      ours - peer <= 100 && worst.worst <= 3 && worst.busy >= 95, worst.worst,
      worst.worst_in_second, worst.busy, peers_worst);
  return {};
}

}  // namespace

int main(int count, char** values) {
  const Result<> ran = run(count > 1 && std::string_view(values[1]) == "--json");
  if (!ran) fmt::print(stderr, "{}\n", ran.error().detail);
  return ran ? 0 : 1;
}
