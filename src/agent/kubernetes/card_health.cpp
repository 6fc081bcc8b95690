#include "agent/kubernetes/card_health.hpp"

#include "agent/health/card_rules.hpp"
#include "agent/health/validation.hpp"
#include "base/wakeup.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::agent::kubernetes {

CardHealth::CardHealth(const Settings& settings, planning::XidTable table,
                       std::function<bool(const std::string&)> is_held)
    : settings_(settings),
      table_(std::move(table)),
      is_held_(std::move(is_held)),
      faults_(host::Path(settings.data) / "faults.json",
              host::read_value("/proc/sys/kernel/random/boot_id"), settings.health.ignore),
      links_(host::Path(settings.data) / "best-gpu-links.json") {}

Result<> CardHealth::look() {
  const Duration began = monotonic_now();
  const Result<Survey> found = survey(settings_.gpus.driver_root, settings_.gpus.timeout);
  const std::scoped_lock lock(mutex_);
  driver_trouble_ = found ? std::nullopt : std::optional(found.error().detail);
  seen_.survey = TRY(found);
  std::vector<FaultLog::Condition> conditions;
  for (const Card& card : found->cards) {
    seen_.cards[card.facts.uuid] = card;
    std::ranges::move(conditions_of(card, links_, settings_.health.patience),
                      std::back_inserter(conditions));
  }
  faults_.set_conditions("cards", conditions, began);
  faults_.acknowledge(faults_.all());
  return {};
}

CardHealth::View CardHealth::view() const {
  const std::scoped_lock lock(mutex_);
  View view = seen_;
  for (const protocol::Fault& fault : faults_.all()) {
    if (!fault.over) view.troubles.emplace(fault.device, fault.detail);
  }
  for (const auto& [gpu, card] : view.cards) {
    if (driver_trouble_ || view.survey.find(gpu) == nullptr)
      view.troubles.emplace(gpu, driver_trouble_.value_or("it does not answer"));
  }
  return view;
}

// A fault of a pod's own program takes no card away.
void CardHealth::follow_events(const std::stop_token& stop) {
  const auto cards = [&] {
    const std::scoped_lock lock(mutex_);
    return std::pair(seen_.survey.cards.size(), seen_.survey.driver_version);
  };
  const auto latch = [&](std::string_view gpu, int xid) {
    const auto finding = planning::finding_of_event(table_, xid, "");
    if (finding.action <= protocol::Remedy::restart_app) return;
    faults_.latch({"xid", protocol::Component::gpu, std::string(gpu), finding.action, true,
                   describe(finding), xid},
                  monotonic_now());
  };
  while (!stop.stop_requested()) {
    const auto watched = cards();
    const auto is_wanted = [&] { return !stop.stop_requested() && cards() == watched; };
    if (!follow_xids(settings_.gpus.driver_root, settings_.gpus.timeout, is_wanted, latch))
      pause_for(stop, settings_.health.every);
  }
}

void CardHealth::validate_idle_cards(const std::stop_token& stop) {
  const View now = view();
  for (const Card& card : now.survey.cards) {
    const std::string& gpu = card.facts.uuid;
    if (!now.troubles.contains(gpu) || card.busy || card.mig || is_held_(gpu) ||
        !faults_.conditions_of(gpu).empty())
      continue;
    const Duration began = monotonic_now();
    const protocol::GpuTest test = test_under_load(settings_, now.survey, card, stop);
    if (const protocol::TestStep* failure = test.failure()) {
      log::warning("a GPU failed its validation",
                   {{"gpu", gpu}, {"step", failure->name}, {"found", failure->found}});
    } else {
      faults_.validated(gpu, began);
    }
  }
}

std::vector<std::jthread> CardHealth::start() {
  std::vector<std::jthread> threads;
  threads.emplace_back([this](const std::stop_token& stop) { follow_events(stop); });
  threads.emplace_back([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); pause_for(stop, settings_.health.every))
      log::succeeded(look(), "read the GPUs");
  });
  threads.emplace_back([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); pause_for(stop, settings_.health.patience))
      validate_idle_cards(stop);
  });
  return threads;
}

}  // namespace sublet::agent::kubernetes
