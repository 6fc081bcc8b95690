#include "control/inference/model_changes.hpp"

#include "control/identity/api_keys.hpp"
#include "net/url.hpp"

namespace sublet::control::inference {
namespace {

using protocol::Engine;
using protocol::Model;

template <class To, class From>
void take(To& setting, const std::optional<From>& given) {
  if constexpr (std::is_same_v<To, std::optional<From>>) {
    if (given) setting = given;
  } else if (given) {
    setting = *given;
  }
}

Result<> check_range(std::string_view field, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return {};
  return invalid("{}: use {} to {}", field, least, most);
}

Result<> check_span(std::string_view field, Duration span, Duration most) {
  if (span >= 1ms && span <= most) return {};
  return invalid("{}: use from 1ms to {}", field, format_duration(most));
}

Result<> check_prices(const protocol::TokenPrices& prices) {
  for (const Money price : {prices.input, prices.cached_input, prices.output}) {
    if (price < Money() || price > Money::of(10'000'000) ||
        price.rounded(protocol::TokenPrices::kDecimals) != price)
      return invalid("a price is from 0 to 10000000, with at most six decimals");
  }
  return {};
}

Result<> check_upstreams(Model& model) {
  if (model.upstreams.empty() || model.upstreams.size() > kMostUpstreams)
    return invalid("give 1 to {}", kMostUpstreams);
  for (std::string& upstream : model.upstreams) {
    if (upstream.ends_with('/')) upstream.pop_back();
    const net::Url url = TRY(net::Url::parse_http(upstream));
    if (upstream.find_first_of("@?#") != std::string::npos)
      return invalid("a URL has no login or query; a key goes in `upstream_key`");
    if (!url.path.ends_with("/v1")) return invalid("{} does not end in /v1", upstream);
  }
  if (std::set(model.upstreams.begin(), model.upstreams.end()).size() < model.upstreams.size())
    return invalid("one is listed twice");
  return {};
}

Result<> apply_scaling(const protocol::Scaling& change, Model& model) {
  protocol::Scaling scaling = model.scaling.value_or(protocol::Scaling{
      1, std::max<int64_t>(change.min_replicas.value_or(1), 1), 1s, 5min, 5min, 30min, false});
  take(scaling.min_replicas, change.min_replicas);
  take(scaling.max_replicas, change.max_replicas);
  take(scaling.queue_target, change.queue_target);
  take(scaling.idle_after, change.idle_after);
  take(scaling.cold_start_wait, change.cold_start_wait);
  take(scaling.start_timeout, change.start_timeout);
  take(scaling.interruptible, change.interruptible);
  TRY(check_range("max_replicas", *scaling.max_replicas, 1, kMostReplicas));
  TRY(check_range("min_replicas", *scaling.min_replicas, 0, *scaling.max_replicas));
  TRY(check_span("queue_target", *scaling.queue_target, 1h));
  TRY(check_span("idle_after", *scaling.idle_after, 7 * 24h));
  TRY(check_span("cold_start_wait", *scaling.cold_start_wait, 1h));
  TRY(check_span("start_timeout", *scaling.start_timeout, 24h));
  model.scaling = scaling;
  model.wanted_replicas =
      std::clamp(model.wanted_replicas, *scaling.min_replicas, *scaling.max_replicas);
  return {};
}

Result<> apply_source(const protocol::ModelChange& change, Model& model, ModelSecrets& secrets) {
  take(model.engine, change.engine);
  take(model.deployment, change.deployment);
  take(model.upstreams, change.upstreams);
  take(model.upstream_model, change.upstream_model);
  take(secrets.env, change.secrets);
  take(secrets.upstream_key, change.upstream_key);
  model.secret_names.clear();
  for (const auto& [name, value] : secrets.env) model.secret_names.push_back(name);
  if (model.upstream_model.empty() || model.deployment) model.upstream_model = model.name;
  TRY(about("upstream_model", check_label(model.upstream_model)));
  if (std::ranges::any_of(secrets.upstream_key, [](char c) { return c <= ' ' || c > '~'; }))
    return invalid("upstream_key: it has a space, or a character that a header cannot carry");
  if (!model.deployment) {
    if (change.scaling || change.secrets)
      return invalid("{}: it goes with a `deployment`", change.scaling ? "scaling" : "secrets");
    return about("upstreams", check_upstreams(model));
  }
  if (model.engine == Engine::any || model.engine == Engine::plain)
    return invalid("engine: a deployment runs vllm, sglang or llama_cpp");
  if (!check_label(model.deployment->weights) || model.deployment->weights.starts_with('-'))
    return invalid("deployment: `weights` is a repository's name or a path");
  return about("scaling", apply_scaling(change.scaling.value_or(protocol::Scaling()), model));
}

Result<> apply_sizes(const protocol::ModelChange& change, Model& model) {
  const bool is_new = model.concurrency == 0;
  // An engine sets memory aside for its context, so a deployment starts with a modest one.
  if (is_new && model.deployment) model.context_tokens = 8192;
  if (is_new)
    model.concurrency = !model.deployment ? 10'000 : model.engine == Engine::llama_cpp ? 4 : 64;
  take(model.context_tokens, change.context_tokens);
  TRY(check_range("context_tokens", model.context_tokens, 16, 100'000'000));
  if (is_new || model.default_output_tokens >= model.context_tokens)
    model.default_output_tokens = std::min<int64_t>(model.context_tokens / 4, 4096);
  take(model.default_output_tokens, change.default_output_tokens);
  take(model.concurrency, change.concurrency);
  take(model.most_queued, change.most_queued);
  take(model.queue_timeout, change.queue_timeout);
  TRY(check_range("default_output_tokens", model.default_output_tokens, 1,
                  model.context_tokens - 1));
  // A node carries 256 tunnels to one pod.
  TRY(check_range("concurrency", model.concurrency, 1, model.deployment ? 240 : 100'000));
  TRY(check_range("most_queued", model.most_queued, 0, 100'000));
  return check_span("queue_timeout", model.queue_timeout, 1h);
}

Result<> apply_terms(const protocol::ModelChange& change, Model& model) {
  take(model.price_per_million, change.price_per_million);
  take(model.batch_discount, change.batch_discount);
  take(model.priority_surcharge, change.priority_surcharge);
  take(model.limits, change.limits);
  take(model.cost_per_replica_hour, change.cost_per_replica_hour);
  if (model.cost_per_replica_hour == Money()) model.cost_per_replica_hour.reset();
  take(model.competitors, change.competitors);
  TRY(about("price_per_million", check_prices(model.price_per_million)));
  TRY(about("batch_discount", check_share(model.batch_discount)));
  TRY(about("limits", identity::check(model.limits)));
  if (model.priority_surcharge < Percent() ||
      model.priority_surcharge > Percent{10 * Percent::kWhole})
    return invalid("priority_surcharge: use 0 to 1000");
  if (const auto& cost = model.cost_per_replica_hour;
      cost && (*cost < Money() || *cost > Money::of(1'000'000)))
    return invalid("cost_per_replica_hour: use 0 to 1000000");
  if (model.competitors.size() > 20) return invalid("competitors: list at most 20");
  for (const protocol::Competitor& competitor : model.competitors) {
    TRY(about("competitors", check_label(competitor.name)));
    TRY(about("competitors", check_prices(competitor.price_per_million)));
  }
  return {};
}

}  // namespace

Result<> apply(const protocol::ModelChange& change, Model& model, ModelSecrets& secrets) {
  take(model.version, change.version);
  take(model.allow_remote_media, change.allow_remote_media);
  if (!model.version.empty()) TRY(about("version", check_label(model.version)));
  TRY(apply_source(change, model, secrets));
  TRY(apply_sizes(change, model));
  return apply_terms(change, model);
}

}  // namespace sublet::control::inference
