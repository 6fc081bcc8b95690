#include "agent/link.hpp"

namespace sublet::agent {
namespace {

// How long each of the two calls waits for the other to make way.
constexpr Duration kMakingWay = 2s;

net::ClientSettings with_timeout(net::ClientSettings route, const Duration& timeout) {
  route.prepare = [&timeout, also = route.prepare](net::ClientSettings& next) {
    if (also) also(next);
    next.timeout = timeout;
  };
  return route;
}

}  // namespace

Link::Link(net::ClientSettings route)
    : route_(with_timeout(route, protocol::kReportTimeout)),
      line_(with_timeout(std::move(route), line_timeout_), "") {}

void Link::expect_reports(Duration span) {
  const std::scoped_lock lock(mutex_);
  shares_ = span >= protocol::kSeldomReports;
  due_at_ = monotonic_now() + span;
  is_owed_ = true;
}

// Returns how long the next wait is to be.
Duration Link::await_turn(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!shares_) return 20s;
  reported_.wait_for(lock, stop, kMakingWay,
                     [&] { return !is_owed_ && due_at_ - monotonic_now() >= 1s; });
  const Duration now = monotonic_now();
  const Duration wait =
      due_at_ - now < 1s ? 5s : std::min(due_at_ - now, protocol::kLongestWaitForNews);
  waits_until_ = now + wait;
  return wait;
}

Result<protocol::News> Link::await_news(int64_t generation, int64_t after,
                                        const std::stop_token& stop) {
  const Duration wait = await_turn(stop);
  const std::scoped_lock line(line_mutex_);
  line_timeout_ = wait + 10s;
  return line_.get<protocol::News>(fmt::format("/agent/v1/news?generation={}&after={}&wait={}",
                                               generation, after, format_duration(wait)),
                                   stop);
}

Result<protocol::Receipt> Link::report(const protocol::Report& report,
                                       const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const bool shares = shares_, is_on_time = monotonic_now() >= waits_until_;
  lock.unlock();

  std::unique_lock line(line_mutex_, std::defer_lock);
  if (shares && is_on_time && line.try_lock_for(kMakingWay))
    line_timeout_ = protocol::kReportTimeout;
  protocol::ApiClient& client = line        ? line_
                                : own_line_ ? *own_line_
                                            : own_line_.emplace(route_, "");
  auto receipt = client.send<protocol::Receipt>("POST", "/agent/v1/reports", report, stop);
  if (shares) own_line_.reset();

  lock.lock();
  is_owed_ = false;
  reported_.notify_all();
  return receipt;
}

}  // namespace sublet::agent
