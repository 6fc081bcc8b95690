#include "gateway/catalogue.hpp"

#include "base/log.hpp"

namespace sublet::gateway {

using control::inference::StoredModel;

std::shared_ptr<Pool> Catalogue::find(const control::identity::Tenant& tenant,
                                      std::string_view name) const {
  std::shared_ptr<Pool> found;
  for (const auto& [id, pool] : pools_) {
    if (pool->spec.name == name && control::inference::is_open_to(pool->spec, tenant) &&
        (!found || pool->spec.org))
      found = pool;
  }
  return found;
}

void Catalogue::note_change(const std::string& org) {
  changes_[org] = ++changed_;
  reload();
}

int64_t Catalogue::last_change_for(const OrgId& org) const {
  int64_t last = 0;
  for (const auto& [whose, change] : changes_) {
    if (whose.empty() || whose == org.text()) last = std::max(last, change);
  }
  return last;
}

void Catalogue::when_fresh_for(const OrgId& org, net::Loop::Action action) {
  is_stale_for(org) ? (void)waiting_.emplace(last_change_for(org), std::move(action)) : action();
}

void Catalogue::reload() {
  if (halted_ || std::exchange(is_loading_, true)) return;
  reloaded_at_ = monotonic_now();
  loop_.ask(
      [this] {
        return database_.read([&](Tx& tx) -> Result<std::vector<Loaded>> {
          std::vector<Loaded> all;
          for (const StoredModel& model : TRY(tx.all<StoredModel>("")))
            all.push_back({TRY(view_of(tx, model)), TRY(model.secrets(context_.sealer))});
          return all;
        });
      },
      [this, seen = changed_](Result<std::vector<Loaded>> models) {
        is_loading_ = false;
        if (halted_ || !log::succeeded(models, "read the models")) return;
        loaded_ = seen;
        std::erase_if(changes_, [&](const auto& each) { return each.second <= seen; });
        install(*std::move(models));
        while (!waiting_.empty() && waiting_.begin()->first <= seen)
          waiting_.extract(waiting_.begin()).mapped()();
        if (loaded_ < changed_) reload();
      });
}

void Catalogue::install(std::vector<Loaded> models) {
  ++generation_;
  auto before = std::exchange(pools_, {});
  for (auto& [model, secrets] : models) {
    auto known = before.extract(model.id);
    std::shared_ptr<Pool>& pool = pools_[model.id];
    pool = known ? std::move(known.mapped()) : std::make_shared<Pool>(loop_, table_, dial_);
    pool->update(std::move(model), std::move(secrets));
  }
  for (const auto& [id, pool] : before) pool->close();
}

Catalogue::Activities Catalogue::take_activity() {
  Activities all;
  for (const auto& [id, pool] : pools_) {
    const control::inference::Activity& seen = pool->activity;
    if (seen.refused + seen.failed > 0 || !seen.crowds.empty() || !seen.cold_starts.counts.empty())
      all.emplace_back(id, std::exchange(pool->activity, {}));
  }
  return all;
}

void Catalogue::record(const Activities& activities) {
  if (activities.empty()) return;
  log::succeeded(database_.write([&](Tx& tx) -> Result<> {
    for (const auto& [id, activity] : activities) TRY(record_activity(tx, id, activity));
    return {};
  }),
                 "record how the models do");
}

void Catalogue::tend(const std::string& gateway, Duration now) {
  // Word of another server's change can be lost.
  if (loaded_ < changed_ || now - reloaded_at_ >= 10s) reload();
  bool is_urgent = false;
  for (const auto& [id, pool] : pools_) {
    pool->tend(now);
    is_urgent |= pool->is_asleep();
  }
  if (in_round_ || pools_.empty() || (now - round_at_ < 1s && !is_urgent)) return;
  in_round_ = true;
  round_at_ = now;
  control::inference::Loads loads;
  for (const auto& [id, pool] : pools_) loads[id] = pool->take_load();
  if (!lead_.is_here()) {
    for (const std::string& topic : topics_of(gateway, std::exchange(loads, {})))
      database_.announce(topic);
  }
  heard_.add_to(loads, now);
  const bool records = now - recorded_at_ >= 5s;
  if (records) recorded_at_ = now;
  loop_.offload(
      [this, loads = std::move(loads), activities = records ? take_activity() : Activities()] {
        record(activities);
        steward_.make_round(loads);
      },
      [this] { in_round_ = false; });
}

void Catalogue::halt() {
  halted_ = true;
  waiting_.clear();
  for (const auto& [id, pool] : pools_) pool->close();
}

void Catalogue::record_last_activity() { record(take_activity()); }

// Tenants' endpoints are summed, so that they cannot make series without end.
void Catalogue::add_metrics(Exposition& all) const {
  const auto gauge = [&](std::string_view name, std::string_view help, auto value_of) {
    std::map<std::string, int64_t> by_model;
    for (const auto& [id, pool] : pools_)
      by_model[pool->spec.project ? "(dedicated)" : pool->spec.name] +=
          static_cast<int64_t>(std::invoke(value_of, *pool));
    Exposition::Family& family = all.gauge(name, help);
    for (const auto& [model, value] : by_model) family.add({{"model", model}}, value);
  };
  gauge("sublet_inference_in_flight", "Requests that engines are working on.", &Pool::in_flight);
  gauge("sublet_inference_waiting", "Requests in the queue, batches aside.", &Pool::waiting);
  gauge("sublet_inference_ready_replicas", "Replicas and upstreams that answer.",
        &Pool::ready_count);
  gauge("sublet_inference_wanted_replicas", "Those that there should be.", [](const Pool& pool) {
    return pool.spec.wanted_replicas + std::ssize(pool.spec.upstreams);
  });
}

}  // namespace sublet::gateway
