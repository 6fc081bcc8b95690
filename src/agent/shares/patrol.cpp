#include "agent/shares/patrol.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace sublet::agent {
namespace {

constexpr Duration kEvery = 250ms;
constexpr size_t kMostIncidents = 256;

}  // namespace

Patrol::Patrol(const Layout& layout, const Settings& settings, const GpuHolders& holders,
               Shares& shares, DriverGate& gate, Wakeup& report)
    : layout_(layout),
      settings_(settings),
      holders_(holders),
      shares_(shares),
      gate_(gate),
      report_(report),
      watchdog_(settings.gpus.patience),
      incidents_(host::read_json<std::vector<protocol::Incident>>(layout.run() / "incidents.json")
                     .value_or(std::vector<protocol::Incident>())) {}

bool Patrol::has_shares() const {
  return std::ranges::any_of(holders_.all(),
                             [](const Holder& holder) { return holder.share.has_value(); });
}

void Patrol::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const bool followed =
        !has_shares() || log::succeeded(follow_cards(stop), "watch the shared GPUs");
    // With no readings to end it, a restraint must not last.
    for (const auto& [lease, restraint] : std::exchange(restraints_, {})) {
      if (restraint != Restraint::none)
        log::succeeded(shares_.restrain(lease, Restraint::none), "thaw a pod");
    }
    pause_for(stop, followed ? kEvery : 5s);
  }
}

Result<> Patrol::follow_cards(const std::stop_token& stop) {
  const DriverGate::Pass pass = gate_.enter();
  ActivityStream stream = TRY(ActivityStream::open(layout_.driver_root(), settings_.gpus.timeout));
  for (; !stop.stop_requested() && has_shares() && !gate_.is_closing(); pause_for(stop, kEvery))
    act_on(TRY(stream.next()));
  return {};
}

void Patrol::act_on(std::span<const Activity> cards) {
  const std::vector<Holder> holders = holders_.all();
  for (Ruling& ruling : watchdog_.judge(monotonic_now(), cards, holders, shares_.attendance())) {
    shares_.kill(*std::ranges::find(holders, ruling.incident.lease, &Holder::lease),
                 ruling.to_kill);
    record(std::move(ruling.incident));
  }
  std::map<LeaseId, Restraint> restraints;
  for (const Holder& holder : holders) {
    const Restraint wanted = restraints[holder.lease] = watchdog_.restraint_of(holder.lease);
    if (wanted != restraints_[holder.lease])
      log::succeeded(shares_.restrain(holder.lease, wanted), "freeze or thaw a pod");
  }
  restraints_ = std::move(restraints);
  for (const Activity& card : cards) note_unattributed(card, holders);
}

// Managed memory is the usual cause. NVML does not say whose it is, so only a person can act.
void Patrol::note_unattributed(const Activity& card, std::span<const Holder> holders) {
  int64_t bytes = card.used_bytes;
  for (const GpuProcess& process : card.processes) bytes -= process.bytes;
  const bool is_shared = std::ranges::any_of(
      holders, [&](const Holder& holder) { return holder.share && holder.has(card.uuid); });
  int& readings = unattributed_for_[card.uuid];
  readings = is_shared && bytes > card.total_bytes / 20 ? readings + 1 : 0;
  if (readings == 4)
    log::warning("a shared GPU has memory that no process accounts for",
                 {{"gpu", card.uuid}, {"bytes", bytes}});
}

void Patrol::record(protocol::Incident incident) {
  log::warning("a pod went beyond its share", {{"lease", incident.lease},
                                               {"breach", name_of(incident.breach)},
                                               {"sanction", name_of(incident.sanction)}});
  const std::scoped_lock lock(mutex_);
  incident.at = last_incident_at_ = std::max(SystemClock().now(), last_incident_at_ + 1ms);
  if (incidents_.size() == kMostIncidents) incidents_.erase(incidents_.begin());
  incidents_.push_back(std::move(incident));
  save();
  report_.signal();
}

void Patrol::save() const {
  log::succeeded(host::write_file(layout_.run() / "incidents.json", json::print(incidents_),
                                  {.durable = false}),
                 "keep the watchdog's incidents");
}

std::vector<protocol::Incident> Patrol::incidents() const {
  const std::scoped_lock lock(mutex_);
  return incidents_;
}

void Patrol::acknowledge(std::span<const protocol::Incident> sent) {
  if (sent.empty()) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(incidents_,
                [&](const protocol::Incident& incident) { return incident.at <= sent.back().at; });
  save();
}

}  // namespace sublet::agent
