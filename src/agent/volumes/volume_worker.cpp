#include "agent/volumes/volume_worker.hpp"

#include "base/log.hpp"

namespace sublet::agent {
namespace {

using protocol::VolumeOrder;
using protocol::VolumeSeen;
using protocol::VolumeState;

constexpr int kAttemptsToMake = 3;

}  // namespace

VolumeWorker::VolumeWorker(std::shared_ptr<VolumeHolder> holder, VolumeOrder order,
                           std::function<bool()> is_attached, Wakeup& report)
    : holder_(std::move(holder)),
      is_attached_(std::move(is_attached)),
      report_(report),
      order_(std::move(order)),
      seen_{order_.id, VolumeState::preparing},
      thread_([this](const std::stop_token& stop) {
        work(stop);
        has_ended_ = true;
      }) {}

void VolumeWorker::dismiss() {
  thread_.request_stop();
  const std::scoped_lock lock(mutex_);
  interrupt_.request_stop();
}

void VolumeWorker::tell(VolumeOrder order) {
  const std::scoped_lock lock(mutex_);
  if (json::print(order) == json::print(order_)) return;
  if (order.wipe != order_.wipe) std::exchange(interrupt_, {}).request_stop();
  order_ = std::move(order);
  wakeup_.signal();
}

VolumeOrder VolumeWorker::order() const {
  const std::scoped_lock lock(mutex_);
  return order_;
}

VolumeSeen VolumeWorker::seen() const {
  const std::scoped_lock lock(mutex_);
  return seen_;
}

void VolumeWorker::announce(const VolumeSeen& seen) {
  const std::scoped_lock lock(mutex_);
  seen_.used_bytes = seen.used_bytes;
  if (std::exchange(seen_, seen) != seen) report_.signal();
}

Result<> VolumeWorker::keep(const VolumeOrder& order, VolumeSeen& seen,
                            const std::stop_token& stop) {
  if (seen.state == VolumeState::failed) return {};
  if (seen.state != VolumeState::ready) seen = {order.id, VolumeState::preparing};
  if (!TRY(holder_->exists(order))) {
    const Result<> made =
        order.exists ? fail(ErrorKind::conflict, "missing",
                            "its data is no longer there; restore a backup as a new volume")
                     : holder_->create(order, stop);
    // Its source is busy for as long as another clone is being made from it.
    if (!made && !stop.stop_requested() && made.error().code != "busy" &&
        (order.exists || failures_ + 1 >= kAttemptsToMake))
      seen.state = VolumeState::failed;
    TRY(made);
  }
  seen.failure.reset();
  TRY(holder_->adjust(order, seen));
  seen.state = VolumeState::ready;
  return {};
}

Result<> VolumeWorker::wipe(VolumeSeen& seen) {
  if (seen.state == VolumeState::wiped) return {};
  const Result<> wiped = is_attached_() ? internal("a pod still has it") : holder_->wipe();
  seen = {.id = seen.id,
          .state = wiped ? VolumeState::wiped : VolumeState::wiping,
          .erasures = {holder_->erasure()}};
  if (!wiped) seen.erasures.front().result = protocol::WipeResult::failed;
  return wiped;
}

// A copy that cannot be made has failed. One that cannot be removed is tried again.
Result<> VolumeWorker::do_copies(const VolumeOrder& order, VolumeSeen& seen,
                                 const std::stop_token& stop) {
  const auto answers = [](const protocol::CopyResult& result, const protocol::CopyOrder& copy) {
    return result.id == copy.id && result.removed == copy.remove;
  };
  std::erase_if(seen.copies, [&](const protocol::CopyResult& result) {
    return std::ranges::none_of(
        order.copies, [&](const protocol::CopyOrder& copy) { return answers(result, copy); });
  });
  Result<> outcome;
  for (const protocol::CopyOrder& copy : order.copies) {
    if (std::ranges::any_of(
            seen.copies,
            [&](const protocol::CopyResult& result) { return answers(result, copy); }) ||
        (!copy.remove && seen.state != VolumeState::ready))
      continue;
    announce(seen);
    const Result<int64_t> bytes = copy.remove ? holder_->remove_copy(order, copy, stop)
                                              : holder_->make_copy(order, copy, stop);
    if (stop.stop_requested()) break;
    if (!bytes && copy.remove) {
      outcome = std::unexpected(bytes.error());
      continue;
    }
    seen.copies.push_back({copy.id, copy.remove, std::nullopt, bytes.value_or(0)});
    if (!log::succeeded(bytes, "copy a volume"))
      seen.copies.back().failure = reason_for_tenant(bytes.error());
  }
  return outcome;
}

void VolumeWorker::work(const std::stop_token& stop) {
  VolumeSeen seen = this->seen();
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    const VolumeOrder order = order_;
    const std::stop_token interrupted = interrupt_.get_token();
    lock.unlock();
    Result<> done = order.wipe ? wipe(seen) : keep(order, seen, interrupted);
    if (!done && !order.wipe && !interrupted.stop_requested())
      seen.failure = reason_for_tenant(done.error());
    if (Result<> copied = do_copies(order, seen, interrupted); done) done = std::move(copied);
    if (interrupted.stop_requested()) continue;
    if (!done)
      log::error("a volume could not be moved on",
                 {{"volume", order.id}, {"error", done.error().detail}});
    announce(seen);
    failures_ = done ? 0 : std::min(failures_ + 1, 6);
    wakeup_.wait(stop, done ? 5s : 1s * (1 << failures_));
  }
}

}  // namespace sublet::agent
