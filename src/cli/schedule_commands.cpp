// Finding room, and seeing what was got: availability, quote, calendar and topology.
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/tables.hpp"
#include "cli/wishes.hpp"
#include "net/http.hpp"
#include "protocol/schedule.hpp"

namespace sublet::cli {
namespace {

Row availability_row(const protocol::Availability& each) {
  return {each.offer,
          each.region,
          std::to_string(each.free_gpus),
          std::to_string(each.largest),
          fmt::format("{} of {}", each.whole_nodes, each.nodes),
          std::to_string(each.gap_gpus),
          std::to_string(each.waiting_orders)};
}

void print_quote(const protocol::Wish& wish, const protocol::Quote& quote) {
  const auto utc = [](Time time) { return clock_time(time) + " UTC"; };
  std::vector<Row> rows{
      {"Room", quote.shortage ? "No: " + quote.shortage->detail : "Yes"},
      {"Earliest start", quote.earliest_start ? utc(*quote.earliest_start)
                                              : "Not known, since no planned end makes room"}};
  if (quote.ends_at) rows.push_back({"Ends", utc(*quote.ends_at)});
  rows.push_back({"Price", fmt::format("{0} {2} an hour, at {1} {2} a GPU-hour",
                                       quote.price_per_hour.rounded(4), quote.price_per_gpu_hour,
                                       quote.currency)});
  if (quote.total)
    rows.push_back(
        {"Total", fmt::format("{} {}, before meters, fees and tax", *quote.total, quote.currency)});
  if (quote.free_to_cancel_until)
    rows.push_back({"Free to cancel until", utc(*quote.free_to_cancel_until)});
  print_rows(rows);
  std::vector<Row> ways;
  if (!quote.shortage) ways.push_back({"  Order it", as_options(wish)});
  for (const protocol::Alternative& each :
       quote.shortage.value_or(protocol::Shortage()).alternatives)
    ways.push_back({"  Or " + each.summary, as_options(each.order)});
  if (quote.shortage && quote.shortage->can_wait)
    ways.push_back({"  Or queue", as_options(wish) + " --wait 1h"});
  if (ways.empty()) return;
  print_line("");
  print_line("With `sublet launch --image IMAGE`:");
  print_rows(ways);
}

Result<> quote(Api& api, const Given& given) {
  protocol::Wish wish = TRY(wish_from(given));
  if (wish.offer.empty()) wish.offer = TRY(only_offer(api, wish.gpus));
  return show(given, api.get<protocol::Quote>("/v1/quote?" + query_of(wish)),
              [&](const protocol::Quote& found) { print_quote(wish, found); });
}

void print_calendar(Role side, const protocol::Calendar& calendar) {
  std::vector<Row> rows{
      {"FROM (UTC)", "TO", "WHAT", "NAME", "GPUS", side == Role::tenant ? "REGION" : "NODE"}};
  if (side == Role::operator_) rows.front().emplace_back("CUSTOMER");
  for (const protocol::CalendarEntry& entry : calendar.entries) {
    rows.push_back(
        {clock_time(entry.starts_at), entry.ends_at ? clock_time(*entry.ends_at) : "open",
         fmt::format("{}{}", name_of(entry.kind), entry.risk ? ", at risk" : ""), entry.name,
         entry.gpus ? entry.gpus->text() : "", entry.node_name.value_or(entry.region)});
    if (side == Role::operator_) rows.back().push_back(entry.organisation.value_or(""));
  }
  if (rows.size() > 1) return print_rows(rows);
  tell(fmt::format("Nothing is planned from {} to {} UTC.", clock_time(calendar.from),
                   clock_time(calendar.to)));
}

void print_topology(const protocol::LeaseMember& member) {
  print_line(fmt::format("{} (rank {}{}): {}", member.name, member.rank,
                         member.private_ip ? ", " + member.private_ip->text() : "",
                         describe(member.topology->location)));
  std::vector<Row> rows{{""}};
  for (size_t gpu = 0; gpu < member.topology->links.size(); ++gpu) {
    rows.front().push_back(fmt::format("GPU{}", gpu));
    Row& row = rows.emplace_back(Row{fmt::format("  GPU{}", gpu)});
    row.insert(row.end(), member.topology->links[gpu].begin(), member.topology->links[gpu].end());
    row.push_back(std::to_string(member.topology->numa_nodes.at(gpu)));
  }
  rows.front().emplace_back("NUMA");
  print_rows(rows);
}

Result<> topology(Api& api, const Given& given) {
  const auto lease = TRY(api.get<protocol::Lease>(path_to("/v1/leases", given.text("LEASE"))));
  if (!lease.topology)
    return fail(ErrorKind::conflict, "wrong_state", "{} has not been placed", lease.name);
  protocol::Page<protocol::LeaseMember> members{lease.members};
  if (lease.members.empty())
    members.items.push_back({lease.id, lease.name, lease.rank, lease.state, lease.node, lease.gpus,
                             lease.private_ip, lease.ssh, lease.topology});
  return show(given, Result<decltype(members)>(members), [](const auto& all) {
    for (const protocol::LeaseMember& member : all.items) print_topology(member);
  });
}

}  // namespace

std::vector<Command> schedule_commands(Role side) {
  std::vector<Command> commands{
      {"availability",
       "Count what could be ordered now, by offer and region",
       {json_flag()},
       as(side,
          [side](Api& api, const Given& given) {
            return show_list(
                given, api.get<protocol::Page<protocol::Availability>>(v1(side, "/availability")),
                {"OFFER", "REGION", "FREE GPUS", "ON ONE NODE", "WHOLE NODES", "IN GAPS", "QUEUED"},
                "No node has the GPUs of an offer.", &availability_row);
          }),
       "GPUs in gaps are sold only to leases that will end or can be interrupted."},
      {"calendar",
       "List reservations, terms and maintenance",
       {{"--from", "TIME", "A date or a time (now)"},
        {"--to", "TIME", "The same (30 days later)"},
        json_flag()},
       as(side, [side](Api& api, const Given& given) -> Result<> {
         return show(given,
                     api.get<protocol::Calendar>(v1(side, "/calendar?" + TRY(period_query(given)))),
                     std::bind_front(&print_calendar, side));
       })}};
  if (side == Role::operator_) return commands;
  commands.push_back({"quote", "Price an order, and find its earliest start", wish_options(),
                      as(side, &quote),
                      "It holds nothing.\n\nExample:\n  sublet quote --gpus 8 --nodes 4 --within "
                      "block --for 72h"});
  commands.back().options.push_back(json_flag());
  commands.push_back({"topology",
                      "Show a lease's nodes, and the links between its GPUs",
                      {argument("LEASE", "Its name or id"), json_flag()},
                      as(side, &topology)});
  return commands;
}

}  // namespace sublet::cli
