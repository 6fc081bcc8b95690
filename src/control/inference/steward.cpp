#include "control/inference/steward.hpp"

#include "base/wording.hpp"
#include "control/inference/engines.hpp"
#include "control/inference/figures.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/orders/admission.hpp"

namespace sublet::control::inference {

using protocol::Replica;
using protocol::ReplicaState;

struct Steward::Step {
  enum class Kind { want, order, move, end, cost };

  Kind kind;
  int64_t wanted = 0;
  Replica replica;  // As it is to be.
  std::string why;
  bool is_failure = false;
};

namespace {

constexpr Duration kUnreadyTime = 1min;
constexpr Duration kDrainTime = 10min;
// The gateway learns of a change within a round, and may send a request until then.
constexpr Duration kLeastDrainTime = 2s;

std::optional<std::string> why_it_is_lost(const leases::Lease& lease) {
  if (lease.is_up()) return std::nullopt;
  if (lease.failure) return lease.failure->detail;
  if (lease.observed && lease.observed->exit_status)
    return fmt::format("the engine ended with status {}; see the logs of {}",
                       *lease.observed->exit_status, lease.name);
  return "";
}

int64_t replicas_wanted(const protocol::Model& model, const Load& load, bool all_are_ready,
                        std::optional<Time>& needed_at, Time now) {
  const protocol::Scaling& scaling = *model.scaling;
  const int64_t wanted = model.wanted_replicas;
  // A quarter of the slots stay free, so that scaling down does not lead straight to scaling up.
  if (!needed_at || (!all_are_ready && !model.failure) ||
      4 * load.peak > 3 * (wanted - 1) * model.concurrency)
    needed_at = now;
  if (wanted == 0) return load.peak > 0 ? 1 : 0;
  if (all_are_ready && load.waited > *scaling.queue_target) {
    const int64_t enough = (load.peak + model.concurrency - 1) / model.concurrency;
    return std::clamp(enough, wanted, *scaling.max_replicas);
  }
  return now - *needed_at >= *scaling.idle_after ? std::max(wanted - 1, *scaling.min_replicas)
                                                 : wanted;
}

void note_failure(Tx& tx, StoredModel& model, const std::string& why) {
  model.spec.failure = why;
  model.retry_at =
      tx.now() + std::min<Duration>(2s * (1 << std::min<int64_t>(model.failures++, 10)), 5min);
}

}  // namespace

void Steward::make_round(const Loads& loads) {
  std::erase_if(memories_, [&](const auto& each) { return !loads.contains(each.first); });
  for (const auto& [id, load] : loads) {
    const Result<> tended = tend(id, load);
    if (tended || tended.error().code != "not_found")
      log::succeeded(about(id.text(), tended), "tend a model");
  }
}

Result<> Steward::tend(const ModelId& id, const Load& load) {
  for (int steps = 0; steps < 4 * 32; ++steps) {
    const auto due = TRY(database_.read([&](Tx& tx) -> Result<std::optional<Step>> {
      return next_step(tx, TRY(model_for_staff(tx, id.text())), load);
    }));
    if (!due) break;
    const Result<> taken = database_.write([&](Tx& tx) -> Result<> {
      StoredModel model = TRY(lock_model(tx, id));
      const auto step = TRY(next_step(tx, model, load));
      return step ? take_step(tx, model, *step) : Result<>();
    });
    if (taken || due->kind != Step::Kind::order || taken.error().kind >= ErrorKind::contention) {
      TRY(taken);
      continue;
    }
    TRY(database_.write([&](Tx& tx) { return record_refusal(tx, id, taken.error()); }));
  }
  return {};
}

Result<std::optional<Steward::Step>> Steward::next_step(Tx& tx, const StoredModel& model,
                                                        const Load& load) {
  using enum Step::Kind;
  const Time now = tx.now();
  const protocol::Model& spec = model.spec;
  if (now - model.costed_at >= 1min) return Step{cost};
  if (!spec.deployment) return std::nullopt;
  Memory& memory = memories_[model.id];
  const auto moving = [](Replica replica, ReplicaState state) {
    replica.state = state;
    return Step{.kind = move, .replica = replica};
  };
  std::vector<Replica> current, old;
  for (const Replica& replica : TRY(replicas_of(tx, model.id))) {
    const leases::Lease lease = *TRY(leases::find(tx, replica.lease));
    const auto known = load.replicas.find(replica.lease);
    const Load::OfReplica seen = known == load.replicas.end() ? Load::OfReplica() : known->second;
    if (const auto why = why_it_is_lost(lease))
      return Step{end, 0, replica, *why, !why->empty() && !lease.interruption};
    if (replica.state == ReplicaState::draining) {
      if (now - replica.since >= (seen.in_flight > 0 ? kDrainTime : kLeastDrainTime))
        return Step{end, 0, replica};
      continue;
    }
    // Its successor starts during its notice.
    if (lease.interruption) return moving(replica, ReplicaState::draining);
    const bool is_starting = replica.state == ReplicaState::starting;
    if (seen.is_ready && is_starting) return moving(replica, ReplicaState::ready);
    if (seen.is_ready || !is_delivered(lease.state)) memory.unready_since.erase(replica.lease);
    const Duration patience = is_starting ? *spec.scaling->start_timeout : kUnreadyTime;
    if (!seen.is_ready &&
        now - memory.unready_since.try_emplace(replica.lease, now).first->second >= patience)
      return Step{
          end, 0, replica,
          fmt::format("the engine of {} was not ready for {}", lease.name, in_words(patience)),
          true};
    if (replica.revision != spec.revision && is_starting) return Step{end, 0, replica};
    (replica.revision == spec.revision ? current : old).push_back(replica);
  }

  const int64_t ready = std::ranges::count(current, ReplicaState::ready, &Replica::state);
  const int64_t starting = std::ssize(current) - ready, serving = ready + std::ssize(old);
  const int64_t wanted = replicas_wanted(
      spec, load, starting == 0 && (serving >= spec.wanted_replicas || spec.failure),
      memory.needed_at, now);
  if (wanted != spec.wanted_replicas) return Step{want, wanted};
  if (!old.empty() && serving > wanted) return moving(old.front(), ReplicaState::draining);

  // The minimum are never interruptible, and come first.
  const int64_t firm = std::ranges::count(current, false, &Replica::interruptible);
  const bool lacks_firm = firm < *spec.scaling->min_replicas;
  if (std::ssize(current) > wanted && starting == 0) {
    const auto spare = std::ranges::find(current, true, &Replica::interruptible);
    return moving(spare == current.end() ? current.back() : *spare, ReplicaState::draining);
  }
  // An update adds one replica at a time, so it needs room for only one more.
  const bool may_add = (old.empty() || starting == 0) && model.retry_at.value_or(now) <= now;
  if (!may_add || (std::ssize(current) >= wanted && !lacks_firm)) return std::nullopt;
  return Step{.kind = order,
              .replica = {.interruptible = *spec.scaling->interruptible && !lacks_firm}};
}

Result<> Steward::take_step(Tx& tx, StoredModel& model, const Step& step) {
  TRY(record_cost(tx, model));
  Replica replica = step.replica;
  if (step.kind == Step::Kind::want) {
    model.spec.wanted_replicas = step.wanted;
    tx.after_commit([this, id = model.id, now = tx.now()] { memories_[id].needed_at = now; });
  } else if (step.kind == Step::Kind::order) {
    TRY(order_replica(tx, model, replica.interruptible));
  } else if (step.kind == Step::Kind::move) {
    replica.since = tx.now();
    TRY(tx.update(replica));
    if (replica.state == ReplicaState::ready && replica.revision == model.spec.revision) {
      model.failures = 0;
      model.spec.failure.reset();
    }
  } else if (step.kind == Step::Kind::end) {
    leases::Lease lease = TRY(leases::lock(tx, *TRY(leases::find(tx, replica.lease))));
    TRY(lifecycle::release(
        tx, lease,
        fmt::format("Terminating, because the model {} has no more use for it.", model.name)));
    TRY(tx.execute("DELETE FROM replicas WHERE lease = ?", replica.lease));
    if (step.is_failure) note_failure(tx, model, step.why);
    memories_[model.id].unready_since.erase(replica.lease);
  }
  if (step.kind != Step::Kind::cost) tx.notify(std::string(kReplicasTopic));
  return tx.update(model);
}

Result<> Steward::order_replica(Tx& tx, const StoredModel& model, bool interruptible) {
  const identity::Project holder = TRY(holder_of(tx, context_.policy, model));
  protocol::LeaseOrder order = order_for(model.spec);
  std::string name = model.name.substr(0, 50);
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == ':' || c == '@'; }, '-');
  order.name = name + "-" + tx.random().token(6);
  order.project = holder.id.text();
  order.secrets = TRY(model.secrets(context_.sealer)).env;
  if (interruptible) order.term = protocol::Term::interruptible;
  std::optional<orders::Refusal> ignored;
  const leases::Lease lease = TRY(
      orders::place(tx, context_.policy, placer_, context_.sealer, {holder.org}, order, ignored));
  return tx.insert(Replica{lease.id, model.id, model.spec.revision, model.spec.version_now(),
                           interruptible, ReplicaState::starting, tx.now()});
}

// An update that finds no room for one more takes an old replica's, unless that is the last.
Result<> Steward::record_refusal(Tx& tx, const ModelId& id, const Error& error) {
  StoredModel model = TRY(lock_model(tx, id));
  std::vector<Replica> replicas = TRY(replicas_of(tx, id));
  const auto old = std::ranges::find_if(replicas, [&](const Replica& each) {
    return each.revision != model.spec.revision && each.state == ReplicaState::ready;
  });
  const int64_t ready = std::ranges::count(replicas, ReplicaState::ready, &Replica::state);
  model.failures = std::min<int64_t>(model.failures, 3);
  note_failure(tx, model, error.detail);
  if (error.kind == ErrorKind::conflict && old != replicas.end() && ready > 1 &&
      ready >= model.spec.wanted_replicas) {
    old->state = ReplicaState::draining;
    return take_step(tx, model, {.kind = Step::Kind::move, .replica = *old});
  }
  tx.notify(std::string(kReplicasTopic));
  return tx.update(model);
}

}  // namespace sublet::control::inference
