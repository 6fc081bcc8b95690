#include "cli/model_options.hpp"

#include "base/text.hpp"
#include "cli/commands.hpp"

namespace sublet::cli {
namespace {

bool has_any(const Given& given, std::initializer_list<const char*> options) {
  return std::ranges::any_of(options, [&](const char* option) { return given.has(option); });
}

Result<protocol::Deployment> deployment_from(const Given& given,
                                             const std::optional<protocol::Deployment>& before) {
  if (!before && (!given.has("--offer") || !given.has("--weights")))
    return invalid("a deployment needs --offer and --weights");
  protocol::Deployment deployment = before.value_or(protocol::Deployment{.gpus = Eighths::gpus(1)});
  deployment.offer = TRY(given.get("--offer")).value_or(deployment.offer);
  deployment.gpus = TRY(given.get<Eighths>("--gpus")).value_or(deployment.gpus);
  deployment.weights = TRY(given.get("--weights")).value_or(deployment.weights);
  if (given.has("--image")) deployment.image = given.text("--image");
  if (given.has("--region")) deployment.region = given.text("--region");
  if (given.has("--env")) deployment.env = TRY(variables_from(given, "--env"));
  if (!given.rest.empty()) deployment.arguments = given.rest;
  if (given.has("--volume")) deployment.volumes.clear();
  for (const std::string& volume : given.all("--volume"))
    deployment.volumes.push_back(TRY(about("--volume", mount_from(volume))));
  return deployment;
}

// INPUT,OUTPUT or INPUT,CACHED,OUTPUT
Result<protocol::TokenPrices> prices_in(std::string_view typed) {
  const auto parts = text::split(typed, ',');
  if (parts.size() != 2 && parts.size() != 3)
    return invalid("write INPUT,OUTPUT or INPUT,CACHED,OUTPUT, such as 0.20,0.05,0.60");
  return protocol::TokenPrices{TRY(Money::parse(parts.front())),
                               TRY(Money::parse(parts[parts.size() - 2])),
                               TRY(Money::parse(parts.back()))};
}

Result<> add_terms(const Given& given, const protocol::Model& before,
                   protocol::ModelChange& change) {
  if (given.has("--upstream")) change.upstreams = given.all("--upstream");
  change.upstream_model = TRY(given.get("--upstream-model"));
  if (given.has("--upstream-key-file"))
    change.upstream_key = text::trim(TRY(read_input(given.text("--upstream-key-file"))));
  change.private_to = TRY(given.get("--private-to"));
  if (given.has("--price"))
    change.price_per_million = TRY(about("--price", prices_in(given.text("--price"))));
  if (given.has("--batch-discount"))
    change.batch_discount =
        TRY(about("--batch-discount", Percent::parse_share(given.text("--batch-discount"))));
  if (given.has("--priority-surcharge"))
    change.priority_surcharge = TRY(
        about("--priority-surcharge", Percent::parse_share(given.text("--priority-surcharge"))));
  if (const auto limits = TRY(token_limits_from(given, before.limits)); limits != before.limits)
    change.limits = limits;
  change.cost_per_replica_hour = TRY(given.get<Money>("--replica-cost"));
  if (given.has("--competitor")) change.competitors = before.competitors;
  for (const std::string& typed : given.all("--competitor")) {
    const size_t equals = typed.rfind('=');
    if (equals == std::string::npos)
      return invalid("--competitor: write NAME=INPUT,OUTPUT, or NAME= to remove one");
    std::erase_if(*change.competitors,
                  [&](const auto& each) { return each.name == typed.substr(0, equals); });
    if (equals + 1 < typed.size())
      change.competitors->push_back(
          {typed.substr(0, equals),
           TRY(about("--competitor", prices_in(typed.substr(equals + 1))))});
  }
  return {};
}

}  // namespace

std::vector<Option> model_options(Role side) {
  constexpr Option::Kind kRepeated = Option::Kind::repeated;
  std::vector<Option> options{
      {"--engine", "NAME",
       side == Role::tenant ? "vllm, sglang or llama_cpp"
                            : "vllm, sglang or llama_cpp; for upstreams also any or plain (any)"},
      {"--offer", "ID", "What its replicas are leased under"},
      {"--gpus", "N", "Of each replica, such as 2 or 1/8 (1)"},
      {"--weights", "NAME", "A Hugging Face repository, or a path in the pod"},
      {"--image", "IMAGE", "In place of the engine's official one"},
      {"--region", "NAME", "Where its replicas run"},
      {"-e,--env", "NAME=VALUE", "A variable for the engine", kRepeated},
      {"--secret", "NAME[=VALUE]", "The same, stored encrypted, such as HF_TOKEN", kRepeated},
      {"--volume", "NAME[:PATH][:ro]", "A shared volume that holds the weights", kRepeated},
      {"--min", "N", "Replicas. With 0, an idle model holds no GPUs (1)"},
      {"--max", "N", "Replicas (the minimum, or 1)"},
      {"--queue-target", "SPAN", "Replicas are added while requests wait for longer (1s)"},
      {"--idle-after", "SPAN", "A replica that is not needed for this long is removed (5m)"},
      {"--cold-start-wait", "SPAN", "How long a request is held while none is ready (5m)"},
      {"--start-timeout", "SPAN", "For an engine to load (30m)"},
      {"--interruptible", "true|false", "Whether replicas beyond the minimum may be (false)"},
      {"--context", "TOKENS",
       "The longest request and reply together (8192; for upstreams 131072)"},
      {"--default-output", "TOKENS", "The limit of a request that gives none"},
      {"--concurrency", "N", "Requests that one replica is given at once"},
      {"--most-queued", "N", "Requests that may wait (1000)"},
      {"--queue-timeout", "SPAN", "How long they may (30s)"},
      {"--model-version", "TEXT", "What batch results record"},
      {"--remote-media", "true|false", "Whether a prompt may have the engine fetch a URL (false)"},
      json_flag()};
  if (side == Role::tenant) return options;
  options.insert(
      options.end(),
      {{"--price", "IN,[CACHED,]OUT", "For a million tokens, such as 0.20,0.05,0.60"},
       {"--upstream", "URL", "An engine that is running already, ending in /v1", kRepeated},
       {"--upstream-model", "NAME", "The name that the upstreams know it by"},
       {"--upstream-key-file", "FILE", "Holds the key that they need"},
       {"--batch-discount", "SHARE", "Off batches and the flex tier (50%)"},
       {"--priority-surcharge", "SHARE", "On the priority tier, which is not sold without one"},
       {"--replica-cost", "AMOUNT", "Of one replica for an hour, for margins"},
       {"--competitor", "NAME=IN,OUT", "Another seller's prices, to compare with", kRepeated}});
  std::ranges::move(token_limit_options(), std::back_inserter(options));
  return options;
}

Result<protocol::ModelChange> change_from(const Given& given, const protocol::Model& before) {
  protocol::ModelChange change{.engine = TRY(given.get<protocol::Engine>("--engine")),
                               .version = TRY(given.get("--model-version")),
                               .context_tokens = TRY(given.get<int64_t>("--context")),
                               .default_output_tokens = TRY(given.get<int64_t>("--default-output")),
                               .concurrency = TRY(given.get<int64_t>("--concurrency")),
                               .most_queued = TRY(given.get<int64_t>("--most-queued")),
                               .queue_timeout = TRY(given.get<Duration>("--queue-timeout")),
                               .allow_remote_media = TRY(given.get<bool>("--remote-media"))};
  if (has_any(given,
              {"--offer", "--gpus", "--weights", "--image", "--region", "--env", "--volume"}) ||
      !given.rest.empty())
    change.deployment = TRY(deployment_from(given, before.deployment));
  if (given.has("--secret")) change.secrets = TRY(variables_from(given, "--secret"));
  if (has_any(given, {"--min", "--max", "--queue-target", "--idle-after", "--cold-start-wait",
                      "--start-timeout", "--interruptible"})) {
    change.scaling = {TRY(given.get<int64_t>("--min")),
                      TRY(given.get<int64_t>("--max")),
                      TRY(given.get<Duration>("--queue-target")),
                      TRY(given.get<Duration>("--idle-after")),
                      TRY(given.get<Duration>("--cold-start-wait")),
                      TRY(given.get<Duration>("--start-timeout")),
                      TRY(given.get<bool>("--interruptible"))};
  }
  TRY(add_terms(given, before, change));
  return change;
}

std::vector<Option> token_limit_options() {
  return {{"--requests-per-minute", "N", "Of inference; 0 for no limit, as for the next two"},
          {"--tokens-per-minute", "N", "Input and output together"},
          {"--request-size", "SIZE", "Of one inference request, such as 100KiB"}};
}

Result<protocol::TokenLimits> token_limits_from(const Given& given, protocol::TokenLimits before) {
  const auto set = [](std::optional<int64_t>& limit, std::optional<int64_t> to) {
    if (to) limit = *to == 0 ? std::nullopt : to;
  };
  set(before.requests_per_minute, TRY(given.get<int64_t>("--requests-per-minute")));
  set(before.tokens_per_minute, TRY(given.get<int64_t>("--tokens-per-minute")));
  if (given.has("--request-size"))
    set(before.request_bytes,
        given.text("--request-size") == "0" ? 0 : TRY(given.get<Bytes>("--request-size"))->count);
  return before;
}

}  // namespace sublet::cli
