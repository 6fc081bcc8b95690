// The models in memory, kept in step with the database, and the rounds that tell it how they do.
#pragma once

#include "base/exposition.hpp"
#include "gateway/lead.hpp"
#include "gateway/pool.hpp"
#include "gateway/shared_loads.hpp"

namespace sublet::gateway {

class Catalogue {
 public:
  Catalogue(net::Loop& loop, store::Database& database, const control::inference::Context& context,
            control::scheduling::Placer& placer, Dial dial, const Lead& lead)
      : loop_(loop),
        database_(database),
        context_(context),
        dial_(std::move(dial)),
        lead_(lead),
        steward_(lead.database, context, placer) {}

  // Null if the tenant has no model of that name.
  std::shared_ptr<Pool> find(const control::identity::Tenant& tenant, std::string_view name) const;
  int64_t generation() const { return generation_; }

  // Of one organisation's models, or with none, of those that all can see.
  void note_change(const std::string& org);
  bool is_stale_for(const OrgId& org) const { return last_change_for(org) > loaded_; }
  void when_fresh_for(const OrgId& org, net::Loop::Action action);

  void hear_of_load(std::string_view topic) { heard_.hear(topic, monotonic_now()); }
  void tend(const std::string& gateway, Duration now);
  void halt();
  // It blocks, so it is for when the loop is not running.
  void record_last_activity();
  void add_metrics(Exposition& all) const;

 private:
  struct Loaded {
    protocol::Model model;
    control::inference::ModelSecrets secrets;
  };
  using Activities = std::vector<std::pair<ModelId, control::inference::Activity>>;

  int64_t last_change_for(const OrgId& org) const;
  void reload();
  void install(std::vector<Loaded> models);
  Activities take_activity();
  void record(const Activities& activities);

  net::Loop& loop_;
  store::Database& database_;
  control::inference::Context context_;
  Dial dial_;
  Lead lead_;
  HeardLoads heard_;
  control::inference::Steward steward_;  // Used on a worker, one round at a time.
  PrefixTable table_;
  std::map<ModelId, std::shared_ptr<Pool>> pools_;
  std::map<std::string, int64_t> changes_;  // The number of the last, for each organisation.
  int64_t changed_ = 0, loaded_ = 0;
  std::multimap<int64_t, net::Loop::Action> waiting_;
  int64_t generation_ = 0;
  bool is_loading_ = false, in_round_ = false, halted_ = false;
  Duration round_at_{}, recorded_at_{}, reloaded_at_{};
};

}  // namespace sublet::gateway
