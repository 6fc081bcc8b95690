// Which of a node's cards are fit to be offered, by the agent's own rules. Safe from any thread.
#pragma once

#include <thread>

#include "agent/gpus/survey.hpp"
#include "agent/health/bests.hpp"
#include "agent/health/fault_log.hpp"
#include "agent/settings.hpp"

namespace sublet::agent::kubernetes {

class CardHealth {
 public:
  struct View {
    Survey survey;                      // The last that succeeded.
    std::map<std::string, Card> cards;  // Any that has answered since the plugin started.
    std::map<std::string, std::string> troubles;
  };

  // Faults are kept in `settings.data`. `is_held` says whether a pod has been given the card.
  CardHealth(const Settings& settings, planning::XidTable table,
             std::function<bool(const std::string& gpu)> is_held);

  Result<> look();
  [[nodiscard]] std::vector<std::jthread> start();
  View view() const;

 private:
  void follow_events(const std::stop_token& stop);
  void validate_idle_cards(const std::stop_token& stop);

  const Settings& settings_;
  const planning::XidTable table_;
  std::function<bool(const std::string&)> is_held_;
  FaultLog faults_;
  Bests links_;
  mutable std::mutex mutex_;
  View seen_;
  std::optional<std::string> driver_trouble_;
};

}  // namespace sublet::agent::kubernetes
