// sublet models, sublet endpoints, sublet tokens, and sublet admin models
#include "cli/model_options.hpp"
#include "cli/money_commands.hpp"
#include "cli/owned_commands.hpp"

namespace sublet::cli {
namespace {

using protocol::Model;

const Row kModelHeading{"NAME", "ENGINE", "RUNS ON", "READY", "IN", "CACHED", "OUT", ""};

std::string models_path(Role side) {
  return side == Role::tenant ? "/v1/endpoints" : "/operator/v1/models";
}

int64_t ready_replicas(const Model& model) {
  return std::ranges::count_if(model.replicas, [&](const protocol::Replica& replica) {
    return replica.state == protocol::ReplicaState::ready && replica.revision == model.revision;
  });
}

Row model_row(const Model& model) {
  const protocol::TokenPrices& prices = model.price_per_million;
  return {model.name,
          std::string(name_of(model.engine)),
          model.deployment ? fmt::format("{} × {}", model.deployment->gpus, model.deployment->offer)
                           : text::count_of(std::ssize(model.upstreams), "upstream"),
          model.deployment ? fmt::format("{} of {}", ready_replicas(model), model.wanted_replicas)
                           : "-",
          prices.input.text(),
          prices.cached_input.text(),
          prices.output.text(),
          model.failure.value_or(model.project ? "dedicated"
                                 : model.org   ? "private"
                                               : "")};
}

void print_model(const Model& model) {
  print_rows({kModelHeading, model_row(model)});
  std::vector<Row> rows{{"REPLICA", "STATE", "VERSION", "TERM", "SINCE (UTC)"}};
  for (const protocol::Replica& replica : model.replicas)
    rows.push_back({replica.lease.text(), std::string(name_of(replica.state)), replica.version,
                    replica.interruptible ? "interruptible" : "on demand",
                    clock_time(replica.since)});
  if (rows.size() > 1) print_rows(rows);
  for (const std::string& upstream : model.upstreams) print_line(upstream);
}

Result<> submit_model(Role side, Api& api, const Given& given, bool is_new) {
  const std::string path = path_to(models_path(side), given.text("NAME"));
  const Model before = is_new ? Model() : TRY(api.get<Model>(path));
  protocol::ModelChange change = TRY(change_from(given, before));
  if (is_new) change.name = given.text("NAME");
  std::string body = json::print(change, json::Writing::everything);
  if (side == Role::tenant) {
    auto own = TRY(json::parse<protocol::EndpointChange>(body));
    own.project = TRY(given.get("--project"));
    body = json::print(own);
  }
  Model model = TRY(json::parse<Model>(
      TRY(api.fetch(is_new ? "POST" : "PATCH", is_new ? models_path(side) : path, body))));
  const auto is_settled = [](const Model& now) {
    return ready_replicas(now) >= now.wanted_replicas;
  };
  if (!given.has("--no-wait") && !is_settled(model))
    tell("Waiting for its replicas. They go on starting if you leave.");
  const auto is_over = [&](const Model& now) { return is_settled(now) || now.failure; };
  const std::optional<Model> awaited = TRY(await_change(given, path, model, is_over, side));
  if (!awaited) return not_found("{} was removed meanwhile", model.name);
  model = *awaited;
  if (!given.has("--no-wait") && !is_settled(model))
    return fail(ErrorKind::conflict, "replica_failed",
                "a replica of {} could not be started, and is tried again until you change or "
                "remove the model: {}",
                model.name, *model.failure);
  return show(given, Result<Model>(model), &print_model);
}

void print_figures(const protocol::ModelFigures& figures) {
  const auto amount = [&](const std::optional<Money>& each) {
    return each ? fmt::format("{} {}", each->rounded(6), figures.currency) : "-";
  };
  const auto times = [](const protocol::Percentiles& each) {
    return each.p50_ms ? fmt::format("p50 {} ms, p95 {} ms, p99 {} ms", *each.p50_ms, *each.p95_ms,
                                     *each.p99_ms)
                       : "-";
  };
  const protocol::TokenCounts& counts = figures.counts;
  print_rows({{"Requests", fmt::format("{}; {} refused, {} failed", counts.requests,
                                       figures.refused, figures.failed)},
              {"Input", fmt::format("{} tokens, {} of them cached, for {}", counts.input_tokens,
                                    counts.cached_tokens, amount(figures.input_revenue))},
              {"Output", fmt::format("{} tokens, for {}", counts.output_tokens,
                                     amount(figures.output_revenue))},
              {"Revenue", amount(figures.revenue)},
              {"Cost",
               fmt::format("{} for {} replica-hours", amount(figures.cost), figures.replica_hours)},
              {"Margin", amount(figures.margin)},
              {"Cost of a million tokens", amount(figures.cost_per_million)},
              {"Cost of a request", amount(figures.cost_per_request)},
              {"First token", times(figures.time_to_first_token)},
              {"Latency", times(figures.latency)},
              {"Queue time", times(figures.queue_time)},
              {"Cold starts",
               fmt::format("{}; {}", figures.cold_starts, times(figures.cold_start_time))}});
  std::vector<Row> costs{{"CONCURRENCY", "REQUESTS", "A MILLION TOKENS", "A REQUEST"}},
      prices{{"SELLER", "IN", "CACHED", "OUT", "THESE TOKENS"}};
  for (const protocol::CostAtConcurrency& each : figures.by_concurrency)
    costs.push_back({std::to_string(each.concurrency), std::to_string(each.requests),
                     amount(each.cost_per_million), amount(each.cost_per_request)});
  for (const auto& [name, price, would_cost] : figures.prices)
    prices.push_back({name, price.input.text(), price.cached_input.text(), price.output.text(),
                      amount(would_cost)});
  for (const std::vector<Row>& table : {costs, prices}) {
    if (table.size() == 1) continue;
    print_line("");
    print_rows(table);
  }
}

void print_tokens(const protocol::TokenUsage& usage) {
  std::vector<Row> rows{
      {"DAY", "MODEL", "TIER", "KEY", "REQUESTS", "INPUT", "CACHED", "OUTPUT", usage.currency}};
  for (const protocol::TokenLine& line : usage.lines)
    rows.push_back({format_date(line.day), line.model, std::string(name_of(line.tier)),
                    line.key_name.value_or(line.key), std::to_string(line.counts.requests),
                    std::to_string(line.counts.input_tokens),
                    std::to_string(line.counts.cached_tokens),
                    std::to_string(line.counts.output_tokens), line.amount.text()});
  rows.push_back({"Total", "", "", "", std::to_string(usage.requests),
                  std::to_string(usage.input_tokens), std::to_string(usage.cached_tokens),
                  std::to_string(usage.output_tokens), usage.amount.text()});
  print_rows(rows);
}

Command deployments_group(Role side) {
  const Option name = argument("NAME", "The model's name, as requests give it");
  const auto submitting = [&](std::string verb, std::string summary, bool is_new) {
    std::vector<Option> options = model_options(side);
    options.insert(options.begin(), name);
    options.push_back(no_wait_flag());
    if (is_new)
      options.push_back(side == Role::tenant
                            ? project_option()
                            : Option{"--private-to", "ORG", "The only customer that can use it"});
    return Command{
        std::move(verb),
        std::move(summary),
        options,
        as(side,
           [=](Api& api, const Given& given) { return submit_model(side, api, given, is_new); }),
        "What follows -- is added to the engine's command.",
        Command::Rest::after_dashes};
  };
  const auto path = [side](const Given& given) {
    return path_to(models_path(side), given.text("NAME"));
  };
  return group(side == Role::tenant ? "endpoints" : "models",
               side == Role::tenant ? "Run models on leases of your own"
                                    : "Serve models, and sell their tokens",
               {{"ls",
                 "List them",
                 {json_flag()},
                 as(side,
                    [side](Api& api, const Given& given) {
                      return show_list(given, api.list<Model>(models_path(side)), kModelHeading,
                                       "There are none.", &model_row);
                    })},
                submitting("create", "Serve a model", true),
                submitting("set", "Change one. New replicas take over from the old", false),
                {"show",
                 "Show one, with its replicas",
                 {name, json_flag()},
                 as(side,
                    [path](Api& api, const Given& given) {
                      return show(given, api.get<Model>(path(given)), &print_model);
                    })},
                {"rm",
                 "Stop serving one, and end its replicas",
                 {name, json_flag()},
                 as(side, [path](Api& api, const Given& given) {
                   return show(given, api.remove<Model>(path(given)),
                               [](const Model& model) { print_line(model.name + " is removed."); });
                 })}});
}

}  // namespace

std::vector<Command> model_commands(Role side) {
  const std::vector<Option> period{{"--from", "TIME", "A date or an RFC 3339 time"},
                                   {"--to", "TIME", "Not included (now)"}};
  Command deployments = deployments_group(side);
  const Command tokens{
      "tokens", "Show the tokens that were used",
      for_side(side, {{"--model", "NAME", "Only this model's"}, period[0], period[1]}),
      as(side, [side](Api& api, const Given& given) {
        return show(
            given,
            api.get<protocol::TokenUsage>(account_path(
                side, given,
                "/usage/tokens?" + net::encode(query_from(given, {"model", "from", "to"})))),
            &print_tokens);
      })};
  if (side == Role::operator_) {
    deployments.children.push_back(
        {"figures",
         "Show a model's revenue, cost and latency; this month's unless told",
         {argument("NAME", "The model's name or id"), period[0], period[1], json_flag()},
         as(side, [side](Api& api, const Given& given) {
           return show(given,
                       api.get<protocol::ModelFigures>(
                           path_to(models_path(side), given.text("NAME"),
                                   "/figures?" + net::encode(query_from(given, {"from", "to"})))),
                       &print_figures);
         })});
    return {deployments, tokens};
  }
  const Command offers{
      "models",
      "List the models that you can call, with their prices for a million tokens",
      {json_flag()},
      as(side,
         [](Api& api, const Given& given) {
           return show_list(
               given, api.list<protocol::ModelOffer>("/v1/models"),
               {"NAME", "CONTEXT", "IN", "CACHED", "OUT", "BATCH IN", "BATCH OUT", ""},
               "There are no models.", [](const protocol::ModelOffer& offer) -> Row {
                 const protocol::TokenPrices &usual = offer.price_per_million,
                                             &batch = offer.batch_price_per_million;
                 return {offer.name,          std::to_string(offer.context_tokens),
                         usual.input.text(),  usual.cached_input.text(),
                         usual.output.text(), batch.input.text(),
                         batch.output.text(), offer.dedicated ? "your endpoint" : offer.currency};
               });
         }),
      "Point an OpenAI client at SUBLET_URL/openai/v1, with your API key."};
  return {offers, deployments, batch_command(), tokens};
}

}  // namespace sublet::cli
