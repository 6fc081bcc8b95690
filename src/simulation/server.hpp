// The real routes, control code and store, in one thread and on the simulated clock.
#pragma once

#include "api/dispatcher.hpp"
#include "control/lifecycle/reconciler.hpp"
#include "control/market/probing.hpp"
#include "control/repair/mechanic.hpp"
#include "control/scheduling/scheduler.hpp"
#include "simulation/witness.hpp"

namespace sublet::simulation {

class Server final : Clock {
 public:
  // Someone who calls the API.
  struct Client {
    api::Listener listener{};
    std::string key;
  };
  using Reply = std::function<void(const Result<std::string>&)>;

  // Each write is a savepoint on the connection, so a transaction around them all keeps them or
  // not.
  Server(store::Connection& connection, Agenda& agenda, Dice& dice, Witness& witness,
         control::Policy policy, bool is_unreliable);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() override;

  // With no keys, it makes the schema and its own.
  Result<> open(const control::identity::Keyring* keys);

  bool is_up() const { return is_up_; }
  // Falls in one of the next few writes, before its commit or after it.
  void plan_crash();
  // Lets the background work do all that is due. Returns whether any was.
  bool settle();
  void keep_books();
  void keep_market(const control::market::Prober& prober);
  // What the sweep would find, were reports not coalesced.
  void notice_silence_of(const NodeId& node);

  Result<std::string> call(const Client& client, const std::string& method,
                           const std::string& target, const std::string& body = {},
                           const std::string& idempotency_key = {});
  // Sent again with the same idempotency key until it is answered.
  void send(const Client& client, const std::string& method, const std::string& target,
            const std::string& body = {}, const Reply& reply = {});

  store::Database& database() { return database_; }
  const control::Policy& policy() const { return policy_; }
  const control::identity::Keyring& keys() const { return *keys_; }
  Time now() const override { return agenda_.now() + offset_; }

  // Hears of each topic, and of "" when the server has started again.
  std::function<void(const std::string& topic)> on_topic;

 private:
  class Disk;
  struct Process;

  void crash();
  void attempt(const std::function<Result<std::string>()>& request, const Reply& reply);
  void wake_at(std::optional<Time> time);

  Agenda& agenda_;
  Dice& dice_;
  Witness& witness_;
  control::Policy policy_;
  bool is_unreliable_;
  store::Database database_;
  std::optional<control::identity::Keyring> keys_;
  std::unique_ptr<Process> process_;
  Duration offset_{};
  bool is_up_ = true;
  int64_t writes_to_crash_ = 0;
  bool leases_are_due_ = false, schedule_is_due_ = false, repairs_are_due_ = false;
  Time next_round_, next_wake_;
  int64_t requests_ = 0;
};

}  // namespace sublet::simulation
