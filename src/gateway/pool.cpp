#include "gateway/pool.hpp"

#include "base/wording.hpp"

namespace sublet::gateway {

using protocol::Tier;

// A replica keeps its seat, since the prefix table knows it by that.
void Pool::update(protocol::Model model, control::inference::ModelSecrets new_secrets) {
  spec = std::move(model);
  secrets = std::move(new_secrets);
  std::map<std::string, const protocol::Replica*> wanted;
  for (const std::string& upstream : spec.upstreams) wanted[upstream] = nullptr;
  for (const protocol::Replica& replica : spec.replicas) wanted[replica.lease.text()] = &replica;
  for (std::shared_ptr<Replica>& replica : replicas_) {
    if (replica && !wanted.contains(replica->name)) std::exchange(replica, nullptr)->close_links();
  }
  for (const auto& [name, stored] : wanted) {
    auto seat =
        std::ranges::find_if(replicas_, [&](auto& each) { return each && each->name == name; });
    if (seat == replicas_.end()) seat = std::ranges::find(replicas_, nullptr);
    if (seat == replicas_.end() && replicas_.size() == Router::kMostSeats) continue;
    std::shared_ptr<Replica>& replica = seat == replicas_.end() ? replicas_.emplace_back() : *seat;
    if (!replica) {
      replica = stored == nullptr ? std::make_shared<Replica>(loop_, name)
                                  : std::make_shared<Replica>(loop_, stored->lease, dial_);
    }
    replica->set_key(secrets.upstream_key);
    replica->version = stored == nullptr ? spec.version_now() : stored->version;
    replica->is_draining = stored != nullptr && stored->state == protocol::ReplicaState::draining;
  }
  while (!replicas_.empty() && !replicas_.back()) replicas_.pop_back();
}

void Pool::close() {
  is_closed_ = true;
  for (const auto& replica : std::exchange(replicas_, {})) {
    if (replica) replica->close_links();
  }
  while (queue_.size() > 0 || queue_.has_batches()) {
    Ticket* ticket = queue_.pop();
    ticket->queued_at.reset();
    enter(*ticket, {});
  }
}

// A quarter of a replica's slots are kept from batches, for requests that somebody is waiting on.
int64_t Pool::batch_slots() const {
  return std::min<int64_t>(spec.concurrency - (spec.concurrency / 4), 64);
}

// With none at its best, one that is draining will do, and an upstream that was down is tried
// again, though not by a batch, whose lines can wait.
bool Pool::survey(bool for_batch) {
  const auto rank_of = [for_batch](const std::shared_ptr<Replica>& replica) {
    return !replica               ? 0
           : !replica->is_up      ? (replica->lease || for_batch ? 0 : 1)
           : replica->is_draining ? 2
                                  : 3;
  };
  int best = 1;
  for (const auto& replica : replicas_) best = std::max(best, rank_of(replica));
  seats_.clear();
  for (const auto& replica : replicas_) {
    Seat& seat = seats_.emplace_back(replica ? replica->in_flight : 0, rank_of(replica) == best);
    seat.has_room = seat.serves && seat.in_flight < (for_batch ? batch_slots() : spec.concurrency);
  }
  return std::ranges::any_of(seats_, &Seat::has_room);
}

void Pool::seat(Ticket& ticket, Duration now) {
  for (size_t index = 0; index < seats_.size() && !ticket.tried.empty(); ++index) {
    if (std::ranges::count(ticket.tried, replicas_[index].get()) > 0 &&
        std::ranges::count(seats_, true, &Seat::has_room) > 1)
      seats_[index].has_room = false;
  }
  if (ticket.queued_at && ticket.tier != Tier::batch)
    waited_ = std::max(waited_, now - std::max(*ticket.queued_at, warm_since_));
  ticket.queued_at.reset();
  const std::shared_ptr<Replica>& replica =
      replicas_[router_.choose(ticket.salt, ticket.prompt, seats_)];
  const double share_clock = replica->begin_request();
  note_demand();
  ticket.on_seated(replica, share_clock);
}

void Pool::enter(Ticket& ticket, Duration now) {
  if (is_closed_)
    return ticket.on_refused({503, "model_unavailable", "the model is no longer served"});
  const bool is_batch = ticket.tier == Tier::batch;
  if (queue_.size() == 0 && !(is_batch && queue_.has_batches()) && survey(is_batch))
    return seat(ticket, now);
  if (!is_batch && std::cmp_greater_equal(queue_.size(), spec.most_queued)) {
    const net::Refusal full{
        429, "queue_full",
        fmt::format("{} is busy, and its queue is full; try again shortly", spec.name)};
    Ticket* other = queue_.to_make_room_for(*ticket.org);
    // Those that are turned away are demand too.
    peak_ = std::max(peak_, in_flight() + spec.most_queued + 1);
    waited_ = Duration::max();
    refuse(other == nullptr ? ticket : *other, full);
    if (other == nullptr) return;
  }
  ticket.queued_at = now;
  queue_.push(ticket.tier, *ticket.org, &ticket);
  if (!cold_since_ && spec.deployment && ready_count() == 0) cold_since_ = now;
  note_demand();
}

void Pool::withdraw(Ticket& ticket) {
  if (std::exchange(ticket.queued_at, std::nullopt))
    queue_.remove(ticket.tier, *ticket.org, &ticket);
}

void Pool::refuse(Ticket& ticket, const net::Refusal& refusal) {
  withdraw(ticket);
  ++activity.refused;
  ticket.on_refused(refusal);
}

void Pool::check_wait(Ticket& ticket, Duration now) {
  if (!ticket.queued_at || ticket.tier == Tier::batch) return;
  if (cold_since_) {
    if (now - *ticket.queued_at < *spec.scaling->cold_start_wait) return;
    return refuse(ticket, {503, "model_starting",
                           fmt::format("{} had no replica ready within {}; try again", spec.name,
                                       in_words(*spec.scaling->cold_start_wait))});
  }
  const Duration waited = now - std::max(*ticket.queued_at, warm_since_);
  waited_ = std::max(waited_, waited);
  if (waited < spec.queue_timeout) return;
  refuse(ticket, {429, "queue_timeout",
                  fmt::format("{} is busy, and had no room within {}; try again", spec.name,
                              format_duration(spec.queue_timeout))});
}

void Pool::seat_waiters(Duration now) {
  if (std::exchange(is_seating_, true)) return;
  while ((queue_.size() > 0 || queue_.has_batches()) && survey(queue_.size() == 0))
    seat(*queue_.pop(), now);
  is_seating_ = false;
}

void Pool::tend(Duration now) {
  for (const auto& replica : replicas_) {
    if (replica) replica->tend(now);
  }
  const bool is_awaited = queue_.size() > 0 || queue_.has_batches();
  if (cold_since_ && ready_count() > 0) {
    activity.cold_starts.add(now - *std::exchange(cold_since_, std::nullopt));
    warm_since_ = now;
  } else if (spec.deployment && ready_count() == 0) {
    cold_since_ = is_awaited || spec.wanted_replicas > 0 ? cold_since_ : std::nullopt;
    if (is_awaited && !cold_since_) cold_since_ = now;
  }
  seat_waiters(now);
}

int64_t Pool::in_flight() const {
  int64_t sum = 0;
  for (const auto& replica : replicas_) sum += replica ? replica->in_flight : 0;
  return sum;
}

int64_t Pool::ready_count() const {
  return std::ranges::count_if(replicas_,
                               [](const auto& replica) { return replica && replica->is_up; });
}

void Pool::note_demand() {
  if (!spec.deployment) return;
  peak_ = std::max(
      peak_, in_flight() + static_cast<int64_t>(queue_.size()) + (queue_.has_batches() ? 1 : 0));
}

control::inference::Load Pool::take_load() {
  note_demand();
  control::inference::Load load{std::exchange(peak_, 0), std::exchange(waited_, {})};
  for (const auto& replica : replicas_) {
    if (replica && replica->lease)
      load.replicas[*replica->lease] = {replica->is_up, replica->in_flight};
  }
  return load;
}

}  // namespace sublet::gateway
