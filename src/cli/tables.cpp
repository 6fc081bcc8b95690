#include "cli/tables.hpp"

#include "cli/model_options.hpp"

#include "base/text.hpp"
#include "cli/charts.hpp"
#include "planning/rating.hpp"
#include "protocol/fleet.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {
namespace {

using protocol::ApiKey;

void print_sizes(const protocol::Offer& offer) {
  print_line("");
  print_line(fmt::format("{}: {}", offer.id, offer.isolation_terms.summary));
  std::vector<Row> rows{{"--gpus", "GPU MEMORY",
                         offer.lends_idle_time ? "COMPUTE, AT LEAST" : "COMPUTE", "PER HOUR",
                         "AVAILABLE"}};
  for (const protocol::ShareSize& size : offer.sizes) {
    rows.push_back(
        {size.gpus.text(), describe_size(size.memory_bytes), percent_of(size.compute_millis, 1000),
         fmt::format("{} {}", planning::charge(offer.price_per_gpu_hour, size.gpus, 3600),
                     offer.currency),
         std::to_string(size.available)});
  }
  print_rows(rows);
}

Result<> list_keys(Api& api, const Given& given, const std::string& path) {
  return show_list(given, api.list<ApiKey>(path),
                   {"ID", "NAME", "ENDS IN", "ROLE", "PROJECT", "EXPIRES (UTC)"},
                   "There are no keys.", [](const ApiKey& key) -> Row {
                     return {key.id.text(),
                             key.name,
                             key.hint,
                             key.user ? "personal" : std::string(name_of(key.role)),
                             key.project ? key.project->text() : "all",
                             clock_time(key.expires_at)};
                   });
}

Result<> create_key(Api& api, const Given& given, const std::string& path) {
  const protocol::NewApiKey request{
      TRY(given.get("--name")).value_or("unnamed"), TRY(given.get("--project")),
      TRY(given.get<Duration>("--expires-in")), TRY(given.get<protocol::Role>("--role")),
      TRY(token_limits_from(given))};
  return show(given, api.send<ApiKey>("POST", path, request), [](const ApiKey& key) {
    tell(fmt::format("This key is shown only once. It expires at {} UTC.",
                     clock_time(key.expires_at)));
    print_line(key.secret.value_or(""));
  });
}

Result<> limit_key(Api& api, const Given& given, const std::string& path) {
  const auto keys = TRY(api.list<ApiKey>(path)).items;
  const auto key =
      std::ranges::find(keys, given.text("ID"), [](const ApiKey& each) { return each.id.text(); });
  if (key == keys.end())
    return not_found("there is no API key \"{}\"", text::printable(given.text("ID")));
  return show(given,
              api.send<ApiKey>("PUT", path_to(path, key->id.text(), "/token-limits"),
                               TRY(token_limits_from(given, key->token_limits))),
              [](const ApiKey& changed) {
                const auto shown = [](std::optional<int64_t> limit) {
                  return limit ? std::to_string(*limit) : "no limit";
                };
                print_rows({{"Requests a minute", shown(changed.token_limits.requests_per_minute)},
                            {"Tokens a minute", shown(changed.token_limits.tokens_per_minute)},
                            {"Bytes in a request", shown(changed.token_limits.request_bytes)}});
              });
}

Result<> revoke_key(Api& api, const Given& given, const std::string& path) {
  return show(given, api.remove<ApiKey>(path_to(path, given.text("ID"))), [](const ApiKey& key) {
    print_line(fmt::format("Revoked {} ({}).", key.id, key.name));
  });
}

}  // namespace

Result<> show_offers(Api& api, const Given& given, const std::string& path) {
  const auto offers = api.list<protocol::Offer>(path);
  TRY(show_list(given, offers,
                {"OFFER", "PRODUCT", "GPU", "ISOLATION", "PER GPU-HOUR", "BILLED BY", "FREE GPUS",
                 "MOST ON A NODE"},
                "There are no offers yet.", [](const protocol::Offer& offer) -> Row {
                  return {offer.id + (offer.on_sale ? "" : " (withdrawn)"),
                          std::string(name_of(offer.product)),
                          offer.gpu_model + (offer.simulated ? " (simulated)" : ""),
                          std::string(name_of(offer.isolation)),
                          fmt::format("{} {}", offer.price_per_gpu_hour, offer.currency),
                          std::string(name_of(offer.billed_by)),
                          std::to_string(offer.available_gpus),
                          std::to_string(offer.largest_available)};
                }));
  for (const protocol::Offer& offer : offers->items) {
    if (given.has("--json")) break;
    const auto more = more_terms_of(offer);
    if (!offer.sizes.empty()) {
      print_sizes(offer);
    } else if (!more.empty()) {
      print_line("");
      print_line(offer.id + ":");
    }
    for (const std::string& line : more) print_line("  " + line);
  }
  return {};
}

Result<> show_leases(Api& api, const Given& given, Role role) {
  const bool all = given.has("--all"), own = role == Role::tenant;
  std::map<std::string, std::string> names;
  if (!own) {
    for (const auto& node : TRY(api.list<protocol::Node>("/operator/v1/nodes")).items)
      names[node.id.text()] = node.name;
  }
  Row heading{"NAME", "STATE", "GPUS", "BILLED", own ? "IMAGE" : "CUSTOMER", "ID"};
  if (!own) heading.emplace_back("NODE");
  return show_list(
      given,
      api.list<protocol::Lease>(fmt::format("{}/v1/leases?live={}", own ? "" : "/operator", !all)),
      heading, all ? "There are no leases." : "There are no live leases; --all lists past ones.",
      [&](const protocol::Lease& lease) -> Row {
        return {lease.name,
                fmt::format("{}{}", name_of(lease.state),
                            lease.booking && lease.booking->risk ? ", at risk"
                            : lease.interruption && lease.state < protocol::LeaseState::stopped
                                ? ", under notice"
                                : ""),
                fmt::format("{}{} × {}{}",
                            lease.nodes > 1 ? fmt::format("{} nodes of ", lease.nodes) : "",
                            lease.gpu_count, lease.offer, lease.simulated ? " (simulated)" : ""),
                elapsed(lease.billed_seconds),
                own ? lease.image : lease.organisation,
                lease.id.text(),
                names[lease.node.value_or(NodeId()).text()]};
      });
}

std::vector<std::string> more_terms_of(const protocol::Offer& offer) {
  std::vector<std::string> lines;
  if (offer.private_to) lines.emplace_back("a private offer");
  if (offer.pilot)
    lines.push_back(fmt::format("a pilot until {} UTC, for up to {}",
                                clock_time(offer.pilot->ends_at), offer.pilot->spend_cap));
  if (offer.discount)
    lines.push_back(fmt::format("your {}% discount is taken off", *offer.discount));
  if (offer.gpu_counts.size() == 1)
    lines.push_back(fmt::format("each has {}", text::count_of(offer.gpu_counts.front(), "GPU")));
  if (offer.one_tenant_per_host) lines.emplace_back("no other customer runs on its host");
  if (offer.lot > 1) lines.push_back(fmt::format("sold in lots of {}", offer.lot));
  if (offer.terms_only) lines.emplace_back("not sold on demand");
  for (const auto& [term, price] : offer.terms)
    lines.push_back(fmt::format("{} a GPU-hour for {}", price, describe(term)));
  if (std::ssize(offer.terms) > std::ranges::count(offer.terms, protocol::Term::interruptible,
                                                   &protocol::TermPrice::term) &&
      !offer.id.empty())
    lines.push_back(fmt::format("ending a term early costs {}% of the rest", offer.early_end));
  if (const auto& level = offer.service_level)
    lines.push_back(
        fmt::format("an objective of {}% a month; outage beyond it earns {}% of its price, up to "
                    "{}% of the lease's cost",
                    level->objective, level->credit, level->cap));
  for (const protocol::MeterPrice& meter : offer.meters) {
    lines.push_back(
        fmt::format("{} at {}/{}{}", name_of(meter.meter), meter.price, meter.unit,
                    meter.included ? fmt::format(", after {} a month", *meter.included) : ""));
  }
  if (offer.setup_fee)
    lines.push_back(
        fmt::format("{} once: {}", offer.setup_fee->amount, offer.setup_fee->description));
  return lines;
}

void print_test(const protocol::GpuTest& test) {
  print_line(fmt::format("{}, serial {}, firmware {}", test.gpu, test.serial, test.firmware));
  std::vector<Row> rows;
  rows.reserve(test.steps.size());
  for (const protocol::TestStep& step : test.steps)
    rows.push_back({"", step.name, std::string(name_of(step.result)), step.found});
  print_rows(rows);
}

net::Form query_from(const Given& given, const std::vector<std::string>& names) {
  net::Form query;
  for (const std::string& name : names) {
    if (given.has("--" + name)) query[name] = given.text("--" + name);
  }
  return query;
}

std::string query_of(const Shape& record, const void* value) {
  net::Form form;
  for (const Shape::Field& field : record.fields) {
    const auto put = [&](const Shape& shape, const void* each) {
      form[std::string(field.name)] = shape.to_text(each);
    };
    if (field.shape->is_scalar())
      put(*field.shape, field.in(value));
    else
      field.shape->each(field.in(value),
                        [&](auto, const void* each) { put(*field.shape->element, each); });
  }
  return net::encode(form);
}

std::vector<Row> fitting_rows(const protocol::Lease& lease) {
  const auto& [port, groups, public_address, volumes] = lease.fittings;
  std::vector<Row> rows;
  if (port) rows.push_back({"Network", fmt::format("{} on {}", port->address, port->name)});
  if (public_address) rows.push_back({"Public address", public_address->text()});
  if (port || public_address || !groups.empty())
    rows.push_back({"Security groups", groups.empty() ? "none, so nothing may come in there"
                                                      : text::join(groups, ", ")});
  if (const auto& mbit = lease.bandwidth.internet_mbit)
    rows.push_back({"Internet", fmt::format("up to {} Mbit/s", *mbit)});
  if (lease.egress_bytes > 0) rows.push_back({"Egress", describe_size(lease.egress_bytes)});
  for (const protocol::Mount& mount : volumes)
    rows.push_back({"Volume", fmt::format("{} at {}{}", mount.name, mount.path,
                                          mount.read_only ? ", read-only" : "")});
  return rows;
}

std::string describe_progress(const protocol::Progress& progress) {
  return fmt::format("{}{}", name_of(progress.state),
                     progress.last_error ? ": " + *progress.last_error : "");
}

Command key_commands(Role role, std::string summary, const std::vector<Option>& scope,
                     const std::function<std::string(const Given&)>& path_of) {
  const auto command = [&](std::string name, std::string about, const std::vector<Option>& own,
                           auto* body) {
    std::vector<Option> options = scope;
    options.insert(options.end(), own.begin(), own.end());
    options.push_back(json_flag());
    return Command{std::move(name), std::move(about), options,
                   as(role, [body, path_of](Api& api, const Given& given) {
                     return body(api, given, path_of(given));
                   })};
  };
  const Option id = argument("ID", "The key's id");
  std::vector<Option> making{{"--name", "NAME", "What the key is for"},
                             {"--role", "ROLE", "What it may do (admin, or member in a project)"},
                             {"--project", "NAME", "Confine a tenant key to one project"},
                             {"--expires-in", "SPAN", "Such as 12h or 30d (90d)"}};
  std::vector<Option> limits = token_limit_options();
  if (role == Role::tenant) making.insert(making.end(), limits.begin(), limits.end());
  limits.insert(limits.begin(), id);
  Command keys =
      group("keys", std::move(summary),
            {command("ls", "List API keys", {}, &list_keys),
             command("create", "Make an API key, and print it once", making, &create_key),
             command("rm", "Revoke an API key", {id}, &revoke_key)});
  if (role == Role::tenant)
    keys.children.push_back(
        command("limit", "Limit a key's inference requests", limits, &limit_key));
  return keys;
}

}  // namespace sublet::cli
