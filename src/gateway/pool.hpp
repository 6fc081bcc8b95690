// A model's replicas, and the requests that wait for them.
#pragma once

#include "control/inference/steward.hpp"
#include "gateway/fair_queue.hpp"
#include "gateway/replica.hpp"
#include "gateway/router.hpp"
#include "gateway/shaping.hpp"

namespace sublet::gateway {

// A request as the pool sees it.
class Ticket {
 public:
  virtual ~Ticket() = default;
  // It has one of the replica's slots, until it ends its request there.
  virtual void on_seated(std::shared_ptr<Replica> replica, double share_clock) = 0;
  virtual void on_refused(const net::Refusal& refusal) = 0;

  const OrgId* org = nullptr;
  protocol::Tier tier{};
  uint64_t salt = 0;
  std::string_view prompt;
  std::vector<const Replica*> tried;
  std::optional<Duration> queued_at;
};

class Pool {
 public:
  Pool(net::Loop& loop, PrefixTable& table, Dial dial)
      : loop_(loop), dial_(std::move(dial)), router_(table) {}

  void update(protocol::Model model, control::inference::ModelSecrets secrets);
  // Turns away those that wait. Those in flight go on.
  void close();

  void enter(Ticket& ticket, Duration now);
  void withdraw(Ticket& ticket);
  // Refuses it if it has waited for too long.
  void check_wait(Ticket& ticket, Duration now);
  // Call it once a request has given up its slot.
  void seat_waiters(Duration now);

  void tend(Duration now);
  control::inference::Load take_load();
  // Whether it needs the steward now, and not at its next round.
  bool is_asleep() const { return spec.deployment && spec.wanted_replicas == 0 && peak_ > 0; }
  size_t replica_count() const { return replicas_.size(); }
  int64_t batch_slots() const;
  int64_t in_flight() const;
  int64_t ready_count() const;
  size_t waiting() const { return queue_.size(); }

  protocol::Model spec;
  control::inference::ModelSecrets secrets;
  control::inference::Activity activity;

 private:
  // Fills `seats_`. Returns whether any has room.
  bool survey(bool for_batch);
  void seat(Ticket& ticket, Duration now);
  void refuse(Ticket& ticket, const net::Refusal& refusal);
  void note_demand();

  net::Loop& loop_;
  Dial dial_;
  Router router_;
  std::vector<std::shared_ptr<Replica>> replicas_;  // By seat. An empty seat is null.
  std::vector<Seat> seats_;
  FairQueue<Ticket> queue_;
  std::optional<Duration> cold_since_;
  Duration warm_since_{}, waited_{};
  int64_t peak_ = 0;
  bool is_closed_ = false, is_seating_ = false;
};

}  // namespace sublet::gateway
