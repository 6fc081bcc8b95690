// What really happened, which the server is never told, and the promises that were seen broken.
#pragma once

#include "planning/stretches.hpp"
#include "simulation/agenda.hpp"
#include "simulation/scenario.hpp"

namespace sublet::simulation {

struct Witness {
  struct Run {
    std::vector<planning::Stretch> served;  // The last has no end while it lasts.
    std::vector<planning::Stretch> kept;  // It had been stopped, and its node had its GPUs for it.
    bool has_lost_evidence = false;       // Through no fault of the server's.
  };

  // Terms that a supplier asked for. They may be in force until later ones are acknowledged.
  struct Ask {
    planning::Stretch during;
    Money price;
    Money floor;
  };

  template <class... Args>
  void accuse(Promise promise, fmt::format_string<Args...> detail, Args&&... args) {
    constexpr size_t kMostKept = 100;
    ++accusations;
    std::string text = fmt::format(detail, std::forward<Args>(args)...);
    if (violations.size() < kMostKept &&
        std::ranges::count(violations, text, &Violation::detail) == 0)
      violations.push_back({promise, agenda.now(), std::move(text)});
  }
  // A server that fails at every turn is retried every few seconds, which would take hours to run
  // out.
  bool has_seen_enough() const { return accusations > 10'000; }
  // Begins a stretch or ends one, unless it is already so.
  void mark(std::vector<planning::Stretch>& stretches, bool holds) const {
    const bool held = !stretches.empty() && stretches.back().to == Time::max();
    if (holds && !held) stretches.push_back({agenda.now(), Time::max()});
    if (held && !holds) stretches.back().to = agenda.now();
  }

  const Agenda& agenda;
  std::vector<Violation> violations;
  std::map<LeaseId, std::map<int64_t, Run>> runs;
  std::map<OrgId, std::set<LeaseId>> orders;  // As they were acknowledged, as are the credits.
  std::map<OrgId, Money> credits;
  std::map<OrgId, std::string> ssh_keys;
  Injected injected;
  std::map<ListingId, std::vector<Ask>> asks;
  Trade trade;
  int64_t accusations = 0;  // Repeats included.
  int64_t faults = 0;
  int64_t replacements = 0;
};

}  // namespace sublet::simulation
