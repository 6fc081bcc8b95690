// sublet admin pools, maintenance, queue and demand
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/wishes.hpp"
#include "protocol/schedule.hpp"

namespace sublet::cli {
namespace {

using protocol::Maintenance;
using protocol::Pool;

Row pool_row(const Pool& pool) {
  Row row{pool.region, pool.gpu_model};
  for (const int64_t count : {pool.gpus, pool.leased, pool.free, pool.promised, pool.unavailable})
    row.push_back(std::to_string(count));
  row.push_back(fmt::format("{} of {}", pool.spare, pool.headroom));
  return row;
}

Result<> set_headroom(Api& api, const Given& given) {
  const protocol::Headroom wanted{TRY(given.get("--region")).value_or("default"),
                                  given.text("MODEL"), *TRY(given.get<int64_t>("GPUS"))};
  return show(given, api.send<Pool>("PUT", "/operator/v1/headroom", wanted), [](const Pool& pool) {
    print_line(fmt::format(
        "Spare: {} × {} in {}.{}", pool.spare, pool.gpu_model, pool.region,
        pool.spare < pool.headroom
            ? fmt::format(" {} more will be, as they come free.", pool.headroom - pool.spare)
            : ""));
  });
}

void print_window(const Maintenance& window) {
  print_line(fmt::format("{} is in maintenance from {} UTC until {} ({}). It affects {}.",
                         window.node_name, clock_time(window.starts_at),
                         window.ends_at ? clock_time(*window.ends_at) : "it is uncordoned",
                         window.id, text::count_of(window.leases, "lease")));
}

Result<> plan_window(Api& api, const Given& given) {
  const Time start = *TRY(time_from(given, "--start"));
  const auto end = TRY(end_from(given, start));
  if (!end) return invalid("give --until or --for; `sublet admin nodes drain` has no end");
  return show(given,
              api.send<Maintenance>(
                  "POST", path_to("/operator/v1/nodes", given.text("NODE"), "/maintenance"),
                  protocol::NewMaintenance{start, *end, given.text("--reason")}),
              &print_window);
}

Result<> list_windows(Api& api, const Given& given) {
  return show_list(given, api.list<Maintenance>("/operator/v1/maintenance"),
                   {"NODE", "FROM (UTC)", "TO", "LEASES", "REASON", "ID"},
                   "No maintenance is planned.", [](const Maintenance& window) -> Row {
                     return {window.node_name,
                             clock_time(window.starts_at),
                             window.ends_at ? clock_time(*window.ends_at) : "uncordoned",
                             std::to_string(window.leases),
                             window.reason,
                             window.id.text()};
                   });
}

Result<> list_queue(Api& api, const Given& given) {
  auto queue = api.list<protocol::Lease>("/operator/v1/leases?state=queued");
  if (queue)
    std::ranges::sort(queue->items, {}, [](const protocol::Lease& lease) {
      return std::tie(lease.queue->position, lease.id);
    });
  return show_list(given, queue, {"PLACE", "CUSTOMER", "NAME", "WANTS", "SINCE (UTC)", "UNTIL"},
                   "No order is waiting.", [](const protocol::Lease& lease) -> Row {
                     return {std::to_string(lease.queue->position),
                             lease.organisation,
                             lease.name,
                             fmt::format("{} × {} × {}", lease.nodes, lease.gpu_count, lease.offer),
                             clock_time(lease.created_at),
                             clock_time(lease.queue->until)};
                   });
}

void print_demand(const protocol::DemandReport& report) {
  std::vector<Row> rows{{"OFFER", "NODES", "GPUS", "ORDERS", "PLACED", "WAITING", "REFUSED",
                         "GAVE UP", "MEDIAN", "95TH", "STOPPED BY"}};
  for (const protocol::DemandLine& line : report.lines) {
    Row& row = rows.emplace_back(Row{line.offer, std::to_string(line.nodes), line.gpus.text()});
    for (const int64_t count : {line.orders, line.placed, line.waiting, line.refused, line.gave_up})
      row.push_back(std::to_string(count));
    for (const auto seconds : {line.median_fulfilment_s, line.p95_fulfilment_s})
      row.push_back(seconds ? elapsed(*seconds) : "");
    std::vector<std::string> constraints;
    constraints.reserve(line.constraints.size());
    for (const auto& [name, count] : line.constraints)
      constraints.push_back(fmt::format("{} {}", name, count));
    row.push_back(text::join(constraints, ", "));
  }
  rows.size() > 1 ? print_rows(rows) : tell("There were no orders in that period.");
}

}  // namespace

Command drain_command() {
  return {"drain",
          "Cordon a node, and stop its leases after notice",
          {argument("NODE", "Its name or id"),
           {"--notice", "SPAN", "How long they run on (1h)"},
           {"--reason", "TEXT", "Its customers are told this"},
           json_flag()},
          as(Role::operator_,
             [](Api& api, const Given& given) -> Result<> {
               const protocol::Drain how{TRY(given.get<Duration>("--notice")),
                                         TRY(given.get("--reason"))};
               return show(
                   given,
                   api.send<Maintenance>(
                       "POST", path_to("/operator/v1/nodes", given.text("NODE"), "/drain"), how),
                   &print_window);
             }),
          "Their disks are kept. `uncordon` ends it."};
}

std::vector<Command> admin_pool_commands() {
  constexpr Option::Kind kRequired = Option::Kind::required;
  const auto admin = [](auto body) { return as(Role::operator_, body); };
  return {group("pools", "GPUs by region and model, and their spares",
                {{"ls", "List pools", {json_flag()}, admin([](Api& api, const Given& given) {
                    return show_list(given, api.get<protocol::Page<Pool>>("/operator/v1/pools"),
                                     {"REGION", "MODEL", "GPUS", "LEASED", "FREE", "PROMISED",
                                      "UNAVAILABLE", "SPARE"},
                                     "No node has joined.", &pool_row);
                  })},
                 {"headroom",
                  "Keep some of a pool's GPUs off sale, to stand in for those that fail",
                  {argument("MODEL", "Such as H100"),
                   argument("GPUS", "How many; 0 for none"),
                   {"--region", "NAME", "The pool's (default)"},
                   json_flag()},
                  admin(&set_headroom)}}),
          group("maintenance", "Plan windows in which a node runs no leases",
                {{"ls",
                  "List the windows and drains that are not over",
                  {json_flag()},
                  admin(&list_windows)},
                 {"add",
                  "Plan a window, and tell the node's customers",
                  {argument("NODE", "Its name or id"),
                   {"--start", "TIME", "A UTC date or time, or a span such as +2h", kRequired},
                   {"--until", "TIME", "When it ends"},
                   {"--for", "SPAN", "Or how long it lasts"},
                   {"--reason", "TEXT", "Its customers are told this", kRequired},
                   json_flag()},
                  admin(&plan_window)},
                 {"rm",
                  "Cancel a window, or end it early",
                  {argument("ID", "From `maintenance ls`"), json_flag()},
                  admin([](Api& api, const Given& given) {
                    return show(
                        given,
                        api.remove<protocol::Nothing>(
                            path_to("/operator/v1/maintenance", given.text("ID"))),
                        [](const protocol::Nothing&) { print_line("The window is cancelled."); });
                  })}}),
          {"queue", "List the orders that wait for room", {json_flag()}, admin(&list_queue)},
          {"demand",
           "Count met and unmet orders, with the time to fulfil them",
           {{"--from", "TIME", "A date or a time (30 days ago)"},
            {"--to", "TIME", "The same (now)"},
            json_flag()},
           admin([](Api& api, const Given& given) -> Result<> {
             return show(
                 given,
                 api.get<protocol::DemandReport>("/operator/v1/demand?" + TRY(period_query(given))),
                 &print_demand);
           })}};
}

}  // namespace sublet::cli
