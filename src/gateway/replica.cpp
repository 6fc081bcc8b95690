#include "gateway/replica.hpp"

#include <charconv>

#include "base/log.hpp"

namespace sublet::gateway {
namespace {

constexpr Duration kKeepLink = 30s;
constexpr Duration kProbeTime = 10s;
constexpr int kProbesBeforeDown = 3;

}  // namespace

Replica::Replica(net::Loop& loop, const std::string& upstream)
    : name(upstream), is_up(true), loop_(loop), url_(net::Url::parse(upstream).value()) {}

Replica::Replica(net::Loop& loop, const LeaseId& lease, Dial dial)
    : name(lease.text()),
      lease(lease),
      loop_(loop),
      url_{"http", "localhost", 0, "/v1"},
      dial_(std::move(dial)) {}

std::shared_ptr<Link> Replica::take_idle_link() {
  for (auto each = idle_.rbegin(); each != idle_.rend(); ++each) {
    if (!(*each)->is_free()) continue;
    std::swap(*each, idle_.back());
    std::shared_ptr<Link> link = std::move(idle_.back());
    idle_.pop_back();
    return link;
  }
  return nullptr;
}

void Replica::connect(Connected connected) {
  const net::Loop::Connected opened =
      [connected = std::move(connected)](Result<std::shared_ptr<net::Wire>> wire) {
        if (!wire) return connected(std::unexpected(wire.error()));
        connected(std::make_shared<Link>(*std::move(wire)));
      };
  if (!lease) return loop_.connect(url_, opened);
  loop_.ask([dial = dial_, id = *lease] { return dial(id); },
            [self = shared_from_this(), opened](const Result<std::string>& tunnel) {
              if (!tunnel) return opened(std::unexpected(tunnel.error()));
              if (self->is_closed_) return opened(not_found("the replica is gone"));
              self->loop_.meet(*tunnel, opened);
            });
}

void Replica::keep(std::shared_ptr<Link> link, Duration now) {
  link->release(now);
  if (link->is_open() && !is_closed_) idle_.push_back(std::move(link));
}

void Replica::close_links() {
  is_closed_ = true;
  idle_.clear();
  probe_.reset();
}

void Replica::set_key(std::string_view key) {
  const std::string origin = url_.origin();
  headers_ = fmt::format(" HTTP/1.1\r\nhost: {}\r\n", origin.substr(origin.find("//") + 2));
  if (!key.empty()) headers_ += fmt::format("authorization: Bearer {}\r\n", key);
}

void Replica::write_head(std::string_view path, size_t body_size, std::string& out) const {
  std::array<char, 20> digits{};
  out.append("POST ").append(url_.path).append("/").append(path).append(headers_);
  out.append("content-type: application/json\r\ncontent-length: ");
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), body_size).ptr) +=
      "\r\n\r\n";
}

double Replica::advance_share_clock() {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double, std::micro> passed = now - std::exchange(share_at_, now);
  if (in_flight > 0) share_clock_ += passed.count() / static_cast<double>(in_flight);
  return share_clock_;
}

double Replica::begin_request() {
  const double clock = advance_share_clock();
  ++in_flight;
  return clock;
}

double Replica::end_request() {
  const double clock = advance_share_clock();
  --in_flight;
  return clock;
}

void Replica::mark_down(std::string_view why) {
  if (std::exchange(is_up, false))
    log::warning("a replica is down", {{"replica", name}, {"why", why}});
  idle_.clear();
}

// An upstream is probed only while it is down, since a failed request shows that soon enough.
void Replica::tend(Duration now) {
  std::erase_if(idle_, [&](const auto& link) {
    return !link->is_open() || now - link->idle_since() > (link->is_free() ? kKeepLink : 2s);
  });
  if (probe_ && now - probed_at_ > kProbeTime) end_probe(false, "its health check timed out");
  if (is_probing_ || (is_up && (!lease || now - probed_at_ < 4s)) || now - probed_at_ < 400ms)
    return;
  is_probing_ = true;
  probed_at_ = now;
  if (auto link = take_idle_link()) return probe(std::move(link));
  connect([self = shared_from_this()](Result<std::shared_ptr<Link>> link) {
    if (!link) return self->end_probe(false, link.error().detail);
    if (!self->is_closed_) self->probe(*std::move(link));
  });
}

void Replica::probe(std::shared_ptr<Link> link) {
  probe_ = std::move(link);
  probe_->send(fmt::format("GET {}{}\r\n", lease ? "/health" : url_.path + "/models", headers_),
               *this);
}

bool Replica::on_reply() {
  if (!probe_->reply.is_done() && probe_->body.size() < kMiB) return true;
  const int status = probe_->reply.status();
  keep(std::move(probe_), monotonic_now());
  // An upstream need not list its models.
  end_probe(lease ? status == 200 : status < 502,
            fmt::format("its health check gave status {}", status));
  return false;
}

void Replica::on_break() { end_probe(false, "it closed the connection"); }

void Replica::end_probe(bool is_ready, std::string_view why) {
  probe_.reset();
  is_probing_ = false;
  failed_probes_ = is_ready ? 0 : failed_probes_ + 1;
  if (is_ready && !std::exchange(is_up, true)) log::info("a replica is ready", {{"replica", name}});
  if (failed_probes_ >= kProbesBeforeDown) mark_down(why);
}

}  // namespace sublet::gateway
