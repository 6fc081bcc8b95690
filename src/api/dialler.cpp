#include "api/dialler.hpp"

namespace sublet::api {

std::vector<Dialler::Waiting>& Dialler::queue_of(const NodeId& node, Time now) {
  // From the clock, so that numbers go on rising after a restart.
  if (last_ == 0) last_ = now.time_since_epoch() / 1us;
  std::vector<Waiting>& queue = queues_[node];
  std::erase_if(queue, [&](const Waiting& each) {
    return std::chrono::abs(now - each.at) > net::kMeetingTime;
  });
  return queue;
}

Result<std::string> Dialler::dial(Tx& tx, const control::leases::Lease& lease,
                                  std::optional<int> port) {
  constexpr int kMostWaiting = 256;
  const std::scoped_lock lock(mutex_);
  std::vector<Waiting>& queue = queue_of(*lease.node, tx.now());
  if (std::ranges::count(queue, lease.id, [](const Waiting& each) { return each.dial.lease; }) >=
      kMostWaiting) {
    return fail(ErrorKind::rate_limited, "rate_limited",
                "{} connections are already waiting for this pod", kMostWaiting);
  }
  queue.push_back({++last_, tx.now(), {tx.random().token(32), lease.id, port}});
  tx.notify(topic_of(*lease.node));
  return queue.back().dial.tunnel;
}

protocol::Dials Dialler::waiting(const NodeId& node, int64_t after, Time now) {
  const std::scoped_lock lock(mutex_);
  protocol::Dials found;
  for (const Waiting& each : queue_of(node, now)) {
    if (each.number > after || after > last_) found.dials.push_back(each.dial);
  }
  found.last = last_;
  return found;
}

Result<bool> Dialler::answer(const NodeId& node, std::string_view tunnel) {
  const std::scoped_lock lock(mutex_);
  std::vector<Waiting>& queue = queues_[node];
  const auto found =
      std::ranges::find_if(queue, [&](const Waiting& each) { return each.dial.tunnel == tunnel; });
  if (found == queue.end()) return not_found("nobody is waiting for this tunnel");
  const std::function<void()> answered = std::move(found->answered);
  queue.erase(found);
  if (answered) answered();
  return !answered;
}

void Dialler::knock(Tx& tx, const NodeId& node, std::function<void()> answered) {
  const std::scoped_lock lock(mutex_);
  std::vector<Waiting>& queue = queue_of(node, tx.now());
  queue.push_back(
      {++last_, tx.now(), {tx.random().token(32), tx.new_id<LeaseId>()}, std::move(answered)});
  tx.notify(topic_of(node));
}

}  // namespace sublet::api
