// Models that are served, and how they are doing, on the wire.
#pragma once

#include "protocol/leases.hpp"
#include "protocol/tokens.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Engine, any, vllm, sglang, llama_cpp, plain)

struct Deployment {
  std::string offer;
  Eighths gpus;
  std::string weights;
  std::optional<std::string> image;
  std::vector<std::string> arguments;
  Environment env;
  std::vector<MountRequest> volumes;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {
      {"gpus", "Of each replica: whole ones, or eighths under a share's offer."},
      {"weights", "A Hugging Face repository, or a path in the image or on a volume."},
      {"image", "The engine's official one unless given."},
      {"arguments", "Added to the engine's command."},
      {"volumes", "Shared volumes, since every replica mounts them."}};
};
SUBLET_RECORD(Deployment, offer, gpus, weights, image, arguments, env, volumes, region)

// In a reply every field is set. In a change, one that is null stays as it is.
struct Scaling {
  std::optional<int64_t> min_replicas;
  std::optional<int64_t> max_replicas;
  std::optional<Duration> queue_target;
  std::optional<Duration> idle_after;
  std::optional<Duration> cold_start_wait;
  std::optional<Duration> start_timeout;
  std::optional<bool> interruptible;

  static constexpr Note kNotes[] = {
      {"min_replicas", "1 unless given. With 0, an idle model holds no GPUs."},
      {"max_replicas", "Up to 32. The minimum, or 1, unless given."},
      {"queue_target", "Replicas are added while requests wait for longer. `1s` unless given."},
      {"idle_after", "A replica that is not needed for this long is removed. `5m` unless given."},
      {"cold_start_wait",
       "How long a request is held while no replica is ready. `5m` unless given."},
      {"start_timeout", "For an engine to load, once its pod is up. `30m` unless given."},
      {"interruptible", "Whether replicas beyond the minimum are leased as interruptible."}};
};
SUBLET_RECORD(Scaling, min_replicas, max_replicas, queue_target, idle_after, cold_start_wait,
              start_timeout, interruptible)

struct Competitor {
  std::string name;
  TokenPrices price_per_million;
};
SUBLET_RECORD(Competitor, name, price_per_million)

// What only staff can set has no place in an EndpointChange.
struct ModelChange {
  std::optional<std::string> name;
  std::optional<Engine> engine;
  std::optional<Deployment> deployment;
  std::optional<Environment> secrets;
  std::optional<Scaling> scaling;
  std::optional<std::string> version;
  std::optional<int64_t> context_tokens;
  std::optional<int64_t> default_output_tokens;
  std::optional<int64_t> concurrency;
  std::optional<int64_t> most_queued;
  std::optional<Duration> queue_timeout;
  std::optional<bool> allow_remote_media;
  std::optional<std::vector<std::string>> upstreams;
  std::optional<std::string> upstream_model;
  std::optional<std::string> upstream_key;
  std::optional<std::string> private_to;
  std::optional<TokenPrices> price_per_million;
  std::optional<Percent> batch_discount;
  std::optional<Percent> priority_surcharge;
  std::optional<TokenLimits> limits;
  std::optional<Money> cost_per_replica_hour;
  std::optional<std::vector<Competitor>> competitors;

  static constexpr Note kNotes[] = {
      {"name", "What requests give as `model`. It is required at first, and cannot be changed."},
      {"engine", "For upstreams, `any` unless given. `plain` is sent only OpenAI's own fields."},
      {"deployment", "Runs it as leases. Give this or `upstreams`. A change rolls through."},
      {"secrets", "Variables for the engine, such as `HF_TOKEN`. They are never shown again."},
      {"version", "What batch results record. A deployment's weights and revision unless given."},
      {"context_tokens", "131072 unless given."},
      {"default_output_tokens", "For a request with no limit: a quarter of the context, to 4096."},
      {"concurrency", "Requests that one replica is given at once. The rest wait."},
      {"most_queued", "1000 unless given."},
      {"queue_timeout", "`30s` unless given."},
      {"allow_remote_media", "Whether a prompt may have the engine fetch a URL."},
      {"upstreams", "Up to 64 base URLs, each ending in `/v1`."},
      {"upstream_model", "The name that the upstreams know it by, if that is another."},
      {"upstream_key", "Sent to the upstreams as a bearer token. It is never shown again."},
      {"private_to", "The only organisation that can use it. It cannot be changed."},
      {"batch_discount", "Off batches and the `flex` tier. 50 unless given."},
      {"priority_surcharge", "On the `priority` tier, which is not sold while this is 0."},
      {"limits", "For each organisation."},
      {"cost_per_replica_hour",
       "For margins. With 0 or none, a deployment's is its offer's price."}};
};
SUBLET_RECORD(ModelChange, name, engine, deployment, secrets, scaling, version, context_tokens,
              default_output_tokens, concurrency, most_queued, queue_timeout, allow_remote_media,
              upstreams, upstream_model, upstream_key, private_to, price_per_million,
              batch_discount, priority_surcharge, limits, cost_per_replica_hour, competitors)

struct EndpointChange {
  ModelChange as_model() const {
    return {name,        engine,      deployment,     secrets,
            scaling,     version,     context_tokens, default_output_tokens,
            concurrency, most_queued, queue_timeout,  allow_remote_media};
  }

  std::optional<std::string> name;
  std::optional<Engine> engine;
  std::optional<Deployment> deployment;
  std::optional<Environment> secrets;
  std::optional<Scaling> scaling;
  std::optional<std::string> version;
  std::optional<int64_t> context_tokens;
  std::optional<int64_t> default_output_tokens;
  std::optional<int64_t> concurrency;
  std::optional<int64_t> most_queued;
  std::optional<Duration> queue_timeout;
  std::optional<bool> allow_remote_media;
  std::optional<std::string> project;

  static constexpr std::span<const Note> kNotes = ModelChange::kNotes;
};
SUBLET_RECORD(EndpointChange, name, engine, deployment, secrets, scaling, version, context_tokens,
              default_output_tokens, concurrency, most_queued, queue_timeout, allow_remote_media,
              project)

SUBLET_ENUM(ReplicaState, starting, ready, draining)

struct Replica {
  LeaseId lease;
  ModelId model;
  int64_t revision = 0;
  std::string version;
  bool interruptible = false;
  ReplicaState state{};
  Time since;

  static constexpr Note kNotes[] = {{"since", "When it came into that state."}};
};
SUBLET_RECORD(Replica, lease, model, revision, version, interruptible, state, since)

struct Model {
  std::string version_now() const {
    if (!version.empty() || !deployment) return version.empty() ? upstream_model : version;
    return fmt::format("{}@{}", deployment->weights, revision);
  }
  // Before the customer's own discount.
  TokenPrices list_prices(Tier tier) const {
    if (tier == Tier::priority)
      return price_per_million.times({Percent::kWhole + priority_surcharge.millionths});
    return tier == Tier::standard ? price_per_million
                                  : price_per_million.times(batch_discount.rest());
  }

  ModelId id;
  std::string name;
  std::optional<OrgId> org;
  std::optional<ProjectId> project;
  Engine engine{};
  std::optional<Deployment> deployment;
  std::vector<std::string> secret_names;
  std::optional<Scaling> scaling;
  int64_t revision = 0;
  std::string version;
  int64_t context_tokens = 131'072;
  int64_t default_output_tokens = 0;
  int64_t concurrency = 0;
  int64_t most_queued = 1000;
  Duration queue_timeout = 30s;
  bool allow_remote_media = false;
  std::vector<std::string> upstreams;
  std::string upstream_model;
  TokenPrices price_per_million;
  Percent batch_discount{Percent::kWhole / 2};
  Percent priority_surcharge;
  TokenLimits limits;
  std::optional<Money> cost_per_replica_hour;
  std::vector<Competitor> competitors;
  Time created_at;
  int64_t wanted_replicas = 0;
  std::vector<Replica> replicas;
  std::optional<std::string> failure;

  static constexpr Note kNotes[] = {
      {"org", "The only organisation that can use it. Null for a shared model."},
      {"project", "Set for a tenant's dedicated endpoint, whose leases that project pays for."},
      {"revision", "Grows with each change that needs new replicas."},
      {"failure", "Why the last replica could not be started, until one is ready."}};
};
SUBLET_RECORD(Model, id, name, org, project, engine, deployment, secret_names, scaling, revision,
              version, context_tokens, default_output_tokens, concurrency, most_queued,
              queue_timeout, allow_remote_media, upstreams, upstream_model, price_per_million,
              batch_discount, priority_surcharge, limits, cost_per_replica_hour, competitors,
              created_at, wanted_replicas, replicas, failure)

// A model as a customer may buy it.
struct ModelOffer {
  std::string name;
  bool dedicated = false;
  int64_t context_tokens = 0;
  int64_t default_output_tokens = 0;
  TokenPrices price_per_million;
  TokenPrices batch_price_per_million;
  std::optional<TokenPrices> priority_price_per_million;
  std::string currency;
  TokenLimits limits;

  static constexpr Note kNotes[] = {
      {"dedicated", "Your own endpoint: its leases are charged, and its tokens are free."},
      {"price_per_million", "With your discount taken off."},
      {"batch_price_per_million", "Also that of the `flex` tier."}};
};
SUBLET_RECORD(ModelOffer, name, dedicated, context_tokens, default_output_tokens, price_per_million,
              batch_price_per_million, priority_price_per_million, currency, limits)

struct Percentiles {
  std::optional<int64_t> p50_ms;
  std::optional<int64_t> p95_ms;
  std::optional<int64_t> p99_ms;
};
SUBLET_RECORD(Percentiles, p50_ms, p95_ms, p99_ms)

struct CostAtConcurrency {
  int64_t concurrency = 0;
  int64_t requests = 0;
  int64_t tokens = 0;
  Money cost_per_million;
  Money cost_per_request;

  static constexpr Note kNotes[] = {
      {"concurrency", "Requests that shared a replica with this many, up to twice as many."},
      {"cost_per_million", "Of their part of the replica's time. Idle time is left out."}};
};
SUBLET_RECORD(CostAtConcurrency, concurrency, requests, tokens, cost_per_million, cost_per_request)

struct ModelPeriod {
  Time from;
  TokenCounts counts;
  Money revenue;
  Money cost;
  Percentiles time_to_first_token;
  Percentiles latency;
};
SUBLET_RECORD(ModelPeriod, from, counts, revenue, cost, time_to_first_token, latency)

struct Comparison {
  std::string name;
  TokenPrices price_per_million;
  Money would_cost;

  static constexpr Note kNotes[] = {{"would_cost", "The period's tokens at these prices."}};
};
SUBLET_RECORD(Comparison, name, price_per_million, would_cost)

struct ModelFigures {
  std::string model;
  Time from;
  Time to;
  std::string currency;
  TokenCounts counts;
  int64_t refused = 0;
  int64_t failed = 0;
  Money revenue;
  Money input_revenue;
  Money output_revenue;
  Decimal replica_hours;
  Money cost;
  Money margin;
  std::optional<Money> cost_per_million;
  std::optional<Money> cost_per_request;
  Percentiles time_to_first_token;
  Percentiles latency;
  Percentiles queue_time;
  int64_t cold_starts = 0;
  Percentiles cold_start_time;
  std::vector<CostAtConcurrency> by_concurrency;
  std::vector<ModelPeriod> periods;
  std::vector<Comparison> prices;

  static constexpr Note kNotes[] = {
      {"refused", "Requests that found the queue full, or waited too long."},
      {"failed", "Requests that an engine failed."},
      {"cost", "Of every replica-hour, busy or idle."},
      {"time_to_first_token", "Of streams, from their arrival. Percentiles are within 10%."},
      {"latency", "To the last byte. Batches are left out."},
      {"periods", "Hours, or days for more than three days."},
      {"prices", "This model's list prices, and then each competitor's."}};
};
SUBLET_RECORD(ModelFigures, model, from, to, currency, counts, refused, failed, revenue,
              input_revenue, output_revenue, replica_hours, cost, margin, cost_per_million,
              cost_per_request, time_to_first_token, latency, queue_time, cold_starts,
              cold_start_time, by_concurrency, periods, prices)

}  // namespace sublet::protocol
