#include "gateway/call.hpp"

#include <bit>
#include <cmath>

namespace sublet::gateway {
namespace {

// A request that has been the end of this many replicas is not given another.
constexpr int kMostSends = 3;
constexpr Duration kMostPauseInAQueue = 30s;

}  // namespace

Call::Call(Hall& hall, std::shared_ptr<Pass> pass, Prompt prompt, Caller& caller)
    : hall_(hall),
      pass_(std::move(pass)),
      prompt_(std::move(prompt)),
      caller_(&caller),
      footprint_(hall.memory) {
  footprint_.charge_to(pass_->who.tenant.org);
  footprint_.set(prompt_.body.size());
}

Checked<> Call::admit(Duration now, Duration& retry_after) {
  const auto refusal = [](int status, std::string code, std::string detail) {
    return std::unexpected(net::Refusal{status, std::move(code), std::move(detail)});
  };
  booking_ = hall_.passes.book(*pass_, prompt_.model);
  if (!booking_)
    return refusal(404, "model_not_found",
                   fmt::format("there is no model \"{}\"; GET /openai/v1/models lists them",
                               text::printable(prompt_.model)));
  const protocol::Model& spec = booking_->pool->spec;
  if (const auto most = spec.limits.request_bytes; most && std::ssize(prompt_.body) > *most)
    return std::unexpected(net::body_too_large(*most));
  TRY(prompt_.finish(spec, booking_->cache_salt));
  org = &pass_->who.tenant.org;
  tier = prompt_.tier;
  salt = booking_->route_salt;
  Ticket::prompt = prompt_.text();
  if (tier == protocol::Tier::batch) return {};
  if (!hall_.teller.can_record())
    return refusal(503, "unavailable", "the server cannot record what is used; try again later");
  const Duration keys = pass_->pace->wait(pass_->who.limits, now),
                 models = booking_->pace->wait(spec.limits, now);
  retry_after = std::max(keys, models);
  if (retry_after > 0ms)
    return refusal(
        429, "rate_limit_exceeded",
        fmt::format("{} limit on requests or tokens a minute is reached; try again in {}",
                    keys > models ? "this key's" : "your organisation's",
                    format_duration(retry_after)));
  paced_tokens_ = prompt_.likely_input_tokens + prompt_.worst_case(spec).output_tokens;
  pass_->pace->take(1, paced_tokens_);
  booking_->pace->take(1, paced_tokens_);
  return {};
}

void Call::start(Duration now) {
  began_ = now;
  Duration retry_after{};
  if (const Checked<> admitted = admit(now, retry_after); !admitted)
    return refuse(admitted.error(), retry_after);
  protocol::TokenPrices prices = booking_->tab(tier).use.prices;
  prices.input = std::max(prices.input, prices.cached_input);
  const Money worst = prices.cost_of(prompt_.worst_case(booking_->pool->spec));
  if (Teller::hold(*pass_->purse, worst, now)) {
    held_ = worst;
    return booking_->pool->enter(*this, now);
  }
  hall_.teller.hold_later(*pass_->purse, worst,
                          [self = shared_from_this(), worst](const Checked<>& held) {
                            if (self->caller_ == nullptr) {
                              if (held) self->pass_->purse->held -= worst;
                            } else if (!held) {
                              self->refuse(held.error(), 1s);
                            } else {
                              self->held_ = worst;
                              self->booking_->pool->enter(*self, monotonic_now());
                            }
                          });
}

void Call::on_seated(std::shared_ptr<Replica> replica, double share_clock) {
  replica_ = std::move(replica);
  share_clock_ = share_clock;
  seated_at_ = std::chrono::steady_clock::now();
  heard_at_ = monotonic_now();
  if (tried.empty()) queued_for_ = heard_at_ - began_;
  if (auto link = replica_->take_idle_link()) return send(std::move(link));
  connect();
}

// It keeps its slot until this is done, so that clients who leave cannot pile up connections.
void Call::connect() {
  is_connecting_ = true;
  replica_->connect([this, self = shared_from_this()](Result<std::shared_ptr<Link>> link) {
    is_connecting_ = false;
    if (caller_ == nullptr) {
      leave_replica(monotonic_now(), {});
      booking_->pool->seat_waiters(monotonic_now());
    } else if (link) {
      send(*std::move(link));
    } else {
      try_elsewhere(link.error().detail, link.error().code == "unreachable");
    }
  });
}

void Call::send(std::shared_ptr<Link> link) {
  link_ = std::move(link);
  ++sends_;
  filter_.reset();
  std::string& request = hall_.upward;
  request.clear();
  replica_->write_head(path_of(prompt_.operation), prompt_.body.size(), request);
  link_->send(request += prompt_.body, *this);
}

bool Call::on_reply() {
  const auto self = shared_from_this();
  const int status = link_->reply.status();
  footprint_.set(prompt_.body.size() + link_->body.size() + (filter_ ? filter_->held_bytes() : 0));
  const bool is_too_large = footprint_.is_too_large() && link_->body.size() > prompt_.body.size();
  if (status == 200 && prompt_.stream && (is_streaming_ || !is_too_large)) return pass_events();
  if (is_too_large) {
    give_up({429, "server_busy", "the server has no room for a large reply; send fewer at once"});
  } else if (std::ssize(link_->body) > hall_.policy().reply_size.count) {
    fail(fmt::format("its reply is over {}", describe_size(hall_.policy().reply_size.count)));
  } else if (!link_->reply.is_done()) {
    heard_at_ = monotonic_now();
    return true;
  } else if (status == 429 || (status >= 502 && status <= 504)) {
    if (status == 429 || status == 503) --sends_;
    try_elsewhere(fmt::format("it answered with status {}", status), status != 429,
                  status == 429 ? 429 : 503);
  } else if (status != 200 && (status < 400 || status == 401 || status == 403)) {
    // These are about the operator's own settings, and not the client's key.
    --sends_;
    fail(fmt::format("it answered with status {}", status));
  } else {
    pass_whole();
  }
  return false;
}

// A 500 is passed on like a 400, and marks nothing down: llama.cpp gives it for a bad request.
void Call::pass_whole() {
  const int status = link_->reply.status();
  std::string& body = hall_.downward;
  body.clear();
  std::optional<protocol::TokenCounts> counts;
  if (status == 200) {
    counts = pass_reply(prompt_, link_->body, body);
    if (!counts) return fail("its reply is not a JSON object");
  } else {
    body = pass_error(status, link_->body);
    if (status >= 500) ++booking_->pool->activity.failed;
  }
  settle(counts.value_or(protocol::TokenCounts())).on_answer(status, body);
  booking_->pool->seat_waiters(heard_at_);
}

// Nothing is sent until the first event has come, so until then another replica can be tried.
bool Call::pass_events(std::string_view broken_by) {
  heard_at_ = monotonic_now();
  if (!filter_) filter_.emplace(prompt_);
  const bool had_begun = filter_->has_begun();
  std::string& events = hall_.downward;
  events.clear();
  filter_->read(link_->body, events);
  if (is_streaming_ && footprint_.is_too_large() && events.empty())
    broken_by = "the server has no room for its event";
  if (link_->reply.is_done() && broken_by.empty()) broken_by = "it ended its stream early";
  if (filter_->end() == EventFilter::End::none && !broken_by.empty()) {
    if (!is_streaming_ && events.empty()) {
      try_elsewhere(broken_by, false);
      return false;
    }
    filter_->break_off(fmt::format("the model's engine failed: {}", broken_by), events);
  }
  control::inference::Activity& activity = booking_->pool->activity;
  if (!had_begun && filter_->has_begun()) activity.first_token.add(heard_at_ - began_);
  if (filter_->end() != EventFilter::End::none) {
    if (filter_->end() == EventFilter::End::failed) ++activity.failed;
    settle(filter_->counts()).on_events(events, true);
    booking_->pool->seat_waiters(heard_at_);
    return false;
  }
  if (events.empty()) return true;
  if (!std::exchange(is_streaming_, true)) {
    Ticket::prompt = {};
    std::string().swap(prompt_.body);
  }
  is_paused_ = !caller_->on_events(events, false);
  return !is_paused_;
}

void Call::read_on() {
  if (!std::exchange(is_paused_, false) || !link_) return;
  heard_at_ = monotonic_now();
  link_->read_on();
}

void Call::on_break() {
  const auto self = shared_from_this();
  constexpr std::string_view kWhy = "it closed the connection";
  if (link_->may_have_been_stale()) {
    --sends_;
    drop_link();
    return connect();
  }
  if (!is_streaming_) return try_elsewhere(kWhy, true);
  replica_->mark_down(kWhy);
  pass_events(kWhy);
}

void Call::try_elsewhere(std::string_view why, bool is_down, int status) {
  Pool& pool = *booking_->pool;
  const Duration now = monotonic_now();
  if (is_down) replica_->mark_down(why);
  tried.push_back(replica_.get());
  filter_.reset();
  leave_replica(now, {});
  // A deployment whose last replica has died will have another, so the request waits for that.
  if (sends_ < kMostSends && tried.size() < pool.replica_count() + (status == 429 ? 0 : 1)) {
    pool.enter(*this, now);
  } else {
    ++(status == 429 ? pool.activity.refused : pool.activity.failed);
    refuse({status, "model_unavailable",
            fmt::format("{} is {}; try again", prompt_.model,
                        status == 429 ? "busy" : "not answering")},
           1s);
  }
  pool.seat_waiters(now);
}

void Call::fail(const std::string& why) {
  ++booking_->pool->activity.failed;
  give_up({502, "upstream_failed", fmt::format("the engine of {} failed: {}", prompt_.model, why)});
}

void Call::give_up(const net::Refusal& refusal) {
  drop_link();
  refuse(refusal, 1s);
  booking_->pool->seat_waiters(heard_at_);
}

// The link may outlive this call, if it is the one that is calling.
void Call::drop_link() {
  if (link_) std::exchange(link_, nullptr)->close();
}

void Call::refuse(const net::Refusal& refusal, Duration retry_after) {
  const auto self = shared_from_this();
  settle({}).on_refusal(refusal, retry_after);
}

void Call::check_time(Duration now) {
  const auto self = shared_from_this();
  if (queued_at) return booking_->pool->check_wait(*this, now);
  if (is_paused_ && now - heard_at_ > kMostPauseInAQueue && booking_->pool->waiting() > 0) {
    link_->close();
    pass_events("you stopped reading while others waited");
  }
  if (!link_ || is_paused_ || now - heard_at_ < hall_.policy().silence) return;
  const std::string why =
      fmt::format("it was silent for {}", format_duration(hall_.policy().silence));
  if (!is_streaming_) return fail(why);
  link_->close();
  pass_events(why);
}

// Closing the connection is what tells an engine to stop.
void Call::cancel() {
  if (caller_ == nullptr) return;
  const auto self = shared_from_this();
  drop_link();
  const protocol::TokenCounts counts = filter_ ? filter_->counts() : protocol::TokenCounts();
  // Work that was begun and is not billed still counts against the limits.
  if (sends_ > 0 && counts.requests == 0) paced_tokens_ = 0;
  settle(counts);
  if (booking_) booking_->pool->seat_waiters(heard_at_);
}

void Call::leave_replica(Duration now, const protocol::TokenCounts& counts) {
  // An engine that is still generating is stopped by closing its connection.
  if (link_ &&
      (link_->reply.is_done() || (filter_ && filter_->end() == EventFilter::End::completed)))
    replica_->keep(std::move(link_), now);
  drop_link();
  const double share = std::exchange(replica_, nullptr)->end_request() - share_clock_;
  if (counts.requests == 0) return;
  const std::chrono::duration<double, std::micro> taken =
      std::chrono::steady_clock::now() - seated_at_;
  const auto crowd = static_cast<uint64_t>(std::llround(taken.count() / std::max(share, 0.001)));
  const auto index =
      static_cast<size_t>(std::bit_width(std::clamp<uint64_t>(crowd, 1, 1 << 16) / 2));
  control::inference::Activity& activity = booking_->pool->activity;
  if (activity.crowds.size() <= index) activity.crowds.resize(index + 1);
  ++activity.crowds[index].requests;
  activity.crowds[index].tokens += counts.input_tokens + counts.output_tokens;
  activity.crowds[index].replica_micros += static_cast<int64_t>(share);
  if (tier == protocol::Tier::batch) return;
  activity.latency.add(now - began_);
  activity.queue_time.add(queued_for_);
}

Call::Caller& Call::settle(const protocol::TokenCounts& counts) {
  heard_at_ = monotonic_now();
  if (tier == protocol::Tier::batch && counts.requests > 0) {
    bill = {std::exchange(held_, {}), booking_->tab(tier).use, replica_->version};
    bill->use.counts = counts;
  } else if (booking_) {
    hall_.teller.settle(*pass_->purse, std::exchange(held_, {}), booking_->tab(tier), counts);
  }
  if (queued_at) booking_->pool->withdraw(*this);
  if (replica_ && !is_connecting_) leave_replica(heard_at_, counts);
  if (paced_tokens_ > 0) {
    const int64_t more = counts.input_tokens + counts.output_tokens - paced_tokens_;
    pass_->pace->take(0, more);
    booking_->pace->take(0, more);
  }
  hall_.tokens += counts;
  return *std::exchange(caller_, nullptr);
}

void Call::describe(std::string& headers) const {
  if (!booking_) return;
  if (queued_for_ == 0ms) {
    headers += "x-sublet-queue-ms: 0\r\n";
  } else {
    headers += fmt::format("x-sublet-queue-ms: {}\r\n", queued_for_.count());
  }
  const protocol::TokenLimits& own = pass_->who.limits;
  (own.requests_per_minute || own.tokens_per_minute ? pass_->pace : booking_->pace)
      ->describe(headers);
}

}  // namespace sublet::gateway
