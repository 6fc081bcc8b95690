#include "api/dialler.hpp"
#include "base/json.hpp"
#include "net/http.hpp"

namespace sublet::api {
namespace {

constexpr std::string_view kDialTopic = "dial ";

struct ToldDial {
  NodeId node;
  protocol::Dial dial;
};
SUBLET_RECORD(ToldDial, node, dial)

}  // namespace

std::vector<Dialler::Waiting>& Dialler::queue_of(const NodeId& node, Time now) {
  std::vector<Waiting>& queue = queues_[node];
  std::erase_if(queue, [&](const Waiting& each) {
    return std::chrono::abs(now - each.at) > net::kMeetingTime;
  });
  return queue;
}

// Numbers follow the clock, so they go on rising after a restart, or at another server.
void Dialler::enqueue(const NodeId& node, protocol::Dial dial, Time now,
                      std::function<void()> answered) {
  last_ = std::max(last_ + 1, now.time_since_epoch() / 1us);
  queue_of(node, now).push_back({last_, now, std::move(dial), std::move(answered)});
}

std::string Dialler::announce(Tx& tx, const NodeId& node, protocol::Dial dial,
                              std::function<void()> answered) {
  dial.tunnel = prefix_ + tx.random().token(32);
  tx.notify(std::string(kDialTopic) + json::print(ToldDial{node, dial}));
  enqueue(node, dial, tx.now(), std::move(answered));
  return dial.tunnel;
}

Result<std::string> Dialler::dial(Tx& tx, const control::leases::Lease& lease,
                                  std::optional<int> port) {
  constexpr int kMostWaiting = 256;
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count_if(queue_of(*lease.node, tx.now()), [&](const Waiting& each) {
        return each.dial.lease == lease.id && !home_of(each.dial.tunnel);
      }) >= kMostWaiting) {
    return fail(ErrorKind::rate_limited, "rate_limited",
                "{} connections are already waiting for this pod", kMostWaiting);
  }
  return announce(tx, *lease.node, {.lease = lease.id, .port = port});
}

void Dialler::knock(Tx& tx, const NodeId& node, std::function<void()> answered) {
  const std::scoped_lock lock(mutex_);
  announce(tx, node, {.lease = tx.new_id<LeaseId>()}, std::move(answered));
}

std::optional<NodeId> Dialler::hear(std::string_view topic, Time now) {
  if (!topic.starts_with(kDialTopic)) return std::nullopt;
  const auto told = json::parse<ToldDial>(topic.substr(kDialTopic.size()));
  if (!told) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (home_of(told->dial.tunnel)) enqueue(told->node, told->dial, now);
  return told->node;
}

protocol::News Dialler::waiting(const NodeId& node, int64_t after, Time now) {
  const std::scoped_lock lock(mutex_);
  protocol::News found{.last_dial = last_};
  for (const Waiting& each : queue_of(node, now)) {
    if (each.number > after || after > last_) found.dials.push_back(each.dial);
  }
  return found;
}

std::optional<std::string> Dialler::home_of(std::string_view tunnel) const {
  if (tunnel.starts_with(prefix_)) return std::nullopt;
  return std::string(tunnel.substr(0, tunnel.find('.')));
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

}  // namespace sublet::api
