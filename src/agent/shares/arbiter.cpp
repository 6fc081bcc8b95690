#include "agent/shares/arbiter.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

namespace sublet::agent {
namespace {

namespace contract = protocol::share;

Nanoseconds now() { return std::chrono::steady_clock::now().time_since_epoch(); }

Result<> lay_out(const host::Path& folder, const std::string& gpu, const protocol::Share& share) {
  contract::Limits limits{.memory_bytes = static_cast<uint64_t>(share.memory_bytes)};
  if (share.isolation == protocol::Isolation::team)
    limits.mps_percent = share.lends_idle_time
                             ? 100
                             : (100 * share.eighths + Eighths::kPerGpu - 1) / Eighths::kPerGpu;
  gpu.copy(limits.gpu, sizeof limits.gpu - 1);
  TRY(host::make_folder(folder / contract::kFolder, 0755));
  // The tmpfs that a pod has here takes on this mode.
  TRY(host::make_folder(folder / contract::kLedgerFolder, 0777));
  return host::write_file(folder / contract::kLimits,
                          {reinterpret_cast<const char*>(&limits), sizeof limits},
                          {.mode = 0644, .durable = false});
}

}  // namespace

Arbiter::Arbiter()
    : bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void Arbiter::ring() const { eventfd_write(bell_.get(), 1); }

Result<> Arbiter::add(const LeaseId& lease, const std::string& gpu, const protocol::Share& share,
                      const host::Path& folder) {
  remove(lease);
  TRY(lay_out(folder, gpu, share));
  auto door = std::make_shared<Door>(TRY(Door::open(folder / contract::kSocket)));
  const std::scoped_lock lock(mutex_);
  cards_[gpu].advance(now());
  cards_[gpu].add(lease, share);
  members_[lease] = {gpu, share.isolation != protocol::Isolation::team, std::move(door)};
  ring();
  return {};
}

void Arbiter::remove(const LeaseId& lease) {
  const std::scoped_lock lock(mutex_);
  const auto member = members_.extract(lease);
  if (!member) return;
  advance();
  cards_.at(member.mapped().gpu).remove(lease);
  std::erase_if(cards_, [](const auto& card) { return card.second.empty(); });
  ring();
}

void Arbiter::restrain(const LeaseId& lease, Restraint restraint) {
  const std::scoped_lock lock(mutex_);
  if (!members_.contains(lease)) return;
  advance();
  cards_.at(members_.at(lease).gpu).restrain(lease, restraint);
  ring();
}

std::map<LeaseId, Attendance> Arbiter::attendance() {
  const std::scoped_lock lock(mutex_);
  advance();
  std::map<LeaseId, Attendance> all;
  for (const auto& [lease, member] : members_)
    all[lease] = {member.door->callers(), cards_.at(member.gpu).entitlement_of(lease)};
  return all;
}

void Arbiter::advance() {
  for (auto& [gpu, turns] : cards_) turns.advance(now());
}

Nanoseconds Arbiter::decide() {
  Nanoseconds pause = 1h;
  for (auto& [gpu, turns] : cards_) pause = std::min(pause, turns.decide());
  for (const auto& [lease, member] : members_)
    member.door->announce(member.takes_turns ? cards_.at(member.gpu).grant_of(lease)
                                             : contract::Grant::free);
  return pause;
}

void Arbiter::serve(const std::stop_token& stop) {
  // A late hand-over idles the card, so this thread goes ahead of the tenants' own.
  setpriority(PRIO_PROCESS, gettid(), -10);
  const std::stop_callback on_stop(stop, [this] { ring(); });
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    Nanoseconds pause = decide();
    const std::map<LeaseId, Member> polled = members_;
    std::vector<pollfd> sources{{bell_.get(), POLLIN, 0}};
    for (const auto& [lease, member] : polled) {
      sources.push_back({member.door->source(now()), POLLIN, 0});
      if (sources.back().fd < 0) pause = std::min<Nanoseconds>(pause, 10ms);
    }
    const timespec span{pause / 1s, (pause % 1s).count()};
    lock.unlock();
    ppoll(sources.data(), sources.size(), &span, nullptr);
    lock.lock();

    if (eventfd_t rings = 0; sources[0].revents != 0) eventfd_read(bell_.get(), &rings);
    advance();
    for (size_t i = 1; const auto& [lease, member] : polled) {
      if (sources[i++].revents == 0 || !members_.contains(lease) ||
          members_.at(lease).door != member.door)
        continue;
      member.door->hear(now());
      if (member.takes_turns)
        cards_.at(member.gpu)
            .set_activity(lease, member.door->running(), member.door->is_waiting());
    }
  }
}

}  // namespace sublet::agent
