#include "agent/health/fault_log.hpp"

#include "base/log.hpp"

namespace sublet::agent {
namespace {

using protocol::Fault;

constexpr size_t kMostLogged = 256;

}  // namespace

FaultLog::FaultLog(host::Path file, std::string boot, std::vector<std::string> ignore)
    : file_(std::move(file)), boot_(std::move(boot)), ignore_(std::move(ignore)) {
  if (file_.empty() || !host::exists(file_)) return;
  auto saved = host::read_json<std::vector<LoggedFault>>(file_);
  if (log::succeeded(saved, "read the node's faults")) entries_ = *std::move(saved);
  std::erase_if(entries_, [&](const LoggedFault& entry) {
    return !entry.is_shown || is_ignored(entry.fault);
  });
}

bool FaultLog::is_ignored(const Fault& fault) const {
  return std::ranges::count(ignore_, fault.code) + std::ranges::count(ignore_, fault.device) > 0;
}

// When it is full, what is over makes way.
LoggedFault* FaultLog::add(Fault fault, const std::string& probe, Duration at) {
  if (entries_.size() >= kMostLogged) {
    const auto spent =
        std::ranges::find_if(entries_, [](const LoggedFault& entry) { return entry.fault.over; });
    if (spent == entries_.end()) return nullptr;
    entries_.erase(spent);
  }
  fault.boot = boot_;
  fault.since_ms = at.count();
  return &entries_.emplace_back(std::move(fault), probe, boot_, at.count(), probe.empty());
}

bool FaultLog::latch(Fault fault, Duration at) {
  const std::scoped_lock lock(mutex_);
  if (is_ignored(fault)) return false;
  fault.over = fault.action == protocol::Remedy::restart_app;
  for (LoggedFault& entry : entries_) {
    if (!entry.fault.is_like(fault) || entry.fault.over != fault.over) continue;
    entry.fault.count += fault.count;
    entry.last_ms = entry.last_boot == boot_ ? std::max(entry.last_ms, at.count()) : at.count();
    entry.last_boot = boot_;
    return false;
  }
  if (add(fault, "", at) == nullptr) return false;
  if (!fault.over) save();
  return true;
}

bool FaultLog::set_conditions(const std::string& probe, const std::vector<Condition>& found,
                              Duration at) {
  const std::scoped_lock lock(mutex_);
  bool has_news = false;
  for (LoggedFault& entry : entries_) {
    if (entry.probe != probe || entry.fault.over ||
        std::ranges::any_of(found,
                            [&](const Condition& each) { return each.fault.is_like(entry.fault); }))
      continue;
    entry.fault.over = true;
    has_news |= entry.is_shown;
  }
  std::erase_if(entries_,
                [](const LoggedFault& entry) { return entry.fault.over && !entry.is_shown; });
  for (const auto& [fault, patience] : found) {
    const auto known = std::ranges::find_if(entries_, [&](const LoggedFault& entry) {
      return !entry.fault.over && entry.fault.is_like(fault);
    });
    LoggedFault* entry = known != entries_.end() ? &*known
                         : is_ignored(fault)     ? nullptr
                                                 : add(fault, probe, at);
    if (entry != nullptr && !entry->is_shown && at - Duration(entry->fault.since_ms) >= patience)
      has_news = entry->is_shown = true;
  }
  if (has_news) save();
  return has_news;
}

void FaultLog::validated(const std::string& device, Duration began) {
  const std::scoped_lock lock(mutex_);
  for (LoggedFault& entry : entries_)
    entry.fault.over |= entry.probe.empty() && entry.fault.device == device &&
                        (entry.last_boot != boot_ || entry.last_ms <= began.count());
  save();
}

void FaultLog::forget_cards_other_than(const std::set<std::string>& present) {
  const std::scoped_lock lock(mutex_);
  if (std::erase_if(entries_, [&](const LoggedFault& entry) {
        return entry.fault.component == protocol::Component::gpu && entry.last_boot != boot_ &&
               !present.contains(entry.fault.device);
      }) > 0)
    save();
}

std::optional<FaultLog::Impairment> FaultLog::impairment_of(
    std::span<const std::string> gpus) const {
  const std::scoped_lock lock(mutex_);
  for (const LoggedFault& entry : entries_) {
    const Fault& fault = entry.fault;
    const bool is_own =
        fault.component == protocol::Component::gpu && std::ranges::count(gpus, fault.device) > 0;
    const bool is_shared = fault.component == protocol::Component::nvswitch ||
                           fault.component == protocol::Component::node;
    if (!fault.impairs || fault.over || !entry.is_shown ||
        (!is_own && (!is_shared || gpus.empty())))
      continue;
    return Impairment{
        is_own ? protocol::Failure{"gpu_fault",
                                   fmt::format("{} has a fault ({})", fault.device, fault.detail)}
               : protocol::Failure{"node_fault",
                                   fmt::format("its node has a fault ({})", fault.detail)},
        entry.probe.empty() && fault.boot == boot_ ? std::optional(Duration(fault.since_ms))
                                                   : std::nullopt};
  }
  return std::nullopt;
}

std::vector<Fault> FaultLog::conditions_of(const std::string& device) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Fault> open;
  for (const LoggedFault& entry : entries_) {
    if (entry.is_shown && !entry.probe.empty() && !entry.fault.over && entry.fault.device == device)
      open.push_back(entry.fault);
  }
  return open;
}

std::vector<Fault> FaultLog::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Fault> shown;
  for (const LoggedFault& entry : entries_) {
    if (!entry.is_shown) continue;
    shown.push_back(entry.fault);
    shown.back().count = std::max<int64_t>(entry.fault.count, 1);
  }
  return shown;
}

void FaultLog::acknowledge(std::span<const Fault> sent) {
  const std::scoped_lock lock(mutex_);
  bool was_saved = false;
  std::erase_if(entries_, [&](const LoggedFault& entry) {
    const bool is_heard = std::ranges::any_of(sent, [&](const Fault& fault) {
      return fault.over && fault.is_like(entry.fault) && fault.boot == entry.fault.boot &&
             fault.since_ms == entry.fault.since_ms;
    });
    was_saved |= is_heard && entry.fault.action != protocol::Remedy::restart_app;
    return is_heard;
  });
  if (was_saved) save();
}

void FaultLog::restart(std::string boot) {
  const std::scoped_lock lock(mutex_);
  boot_ = std::move(boot);
  std::erase_if(entries_, [](const LoggedFault& entry) { return !entry.is_shown; });
}

void FaultLog::save() const {
  if (!file_.empty())
    log::succeeded(host::write_file(file_, json::print(entries_)), "save the node's faults");
}

}  // namespace sublet::agent
