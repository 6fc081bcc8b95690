// sublet outages, receipt, reset-gpus, replace and on-fault
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/tables.hpp"
#include "protocol/outages.hpp"

namespace sublet::cli {
namespace {

Result<> list_outages(Api& api, const Given& given, Role side) {
  net::Form query = query_from(given, {"org"});
  if (given.has("LEASE"))
    query["lease"] =
        TRY(api.get<protocol::Lease>(path_to(v1(side, "/leases"), given.text("LEASE")))).id.text();
  return show_list(
      given, api.list<protocol::Outage>(v1(side, "/outages?") + net::encode(query)),
      {"LEASE", "FROM (UTC)", "FOR", "CAUSE", "COUNTS", "CREDIT", ""},
      "There have been no outages.", [](const protocol::Outage& outage) -> Row {
        return {outage.lease_name,
                clock_time(outage.began_at),
                outage.ended_at ? elapsed((*outage.ended_at - outage.began_at) / 1s) : "not over",
                std::string(name_of(outage.cause)),
                outage.counts ? "yes" : "no",
                fine_amount(outage.credit),
                outage.detail};
      });
}

void print_receipts(const protocol::Page<protocol::HandOver>& receipts) {
  if (receipts.items.empty()) tell("It has not been handed over.");
  for (const protocol::HandOver& receipt : receipts.items) {
    print_line(fmt::format("Run {} of {}, at {} UTC, on driver {}{}", receipt.run, receipt.lease,
                           clock_time(receipt.at), receipt.driver,
                           receipt.simulated ? " (simulated)" : ""));
    std::ranges::for_each(receipt.gpus, &print_test);
    print_line("");
  }
}

template <class Body>
Result<> ask_of_lease(Api& api, const Given& given, std::string_view method, std::string_view path,
                      const Body& body, std::string_view outcome) {
  return show(
      given,
      api.send<protocol::Lease>(method, path_to("/v1/leases", given.text("LEASE"), path), body),
      [&](const protocol::Lease& lease) { print_line(fmt::format("{} {}", lease.name, outcome)); });
}

}  // namespace

Command outages_command(Role side) {
  std::vector<Option> options{{"LEASE", "", "Only this lease's"}, json_flag()};
  if (side == Role::operator_) options.push_back({"--org", "ORG", "Only this customer's"});
  return {
      "outages", "List outages, with their causes and credits", options,
      as(side, [side](Api& api, const Given& given) { return list_outages(api, given, side); }),
      "No outage is billed. One that counts against the offer's objective can also earn a credit."};
}

std::vector<Command> fault_commands() {
  const Option lease = argument("LEASE", "Its name or id");
  const auto tenant = [](auto body) { return as(Role::tenant, body); };
  return {
      outages_command(Role::tenant),
      {"receipt",
       "Show the checks that a lease's GPUs passed at hand-over",
       {lease, json_flag()},
       tenant([](Api& api, const Given& given) {
         return show(given,
                     api.get<protocol::Page<protocol::HandOver>>(
                         path_to("/v1/leases", given.text("LEASE"), "/receipts")),
                     &print_receipts);
       })},
      {"reset-gpus",
       "Have a lease's GPUs reset and validated",
       {lease, {"--gpu", "UUID", "Only this one"}, json_flag()},
       tenant([](Api& api, const Given& given) -> Result<> {
         return ask_of_lease(api, given, "POST", "/reset-gpus",
                             protocol::GpuReset{TRY(given.get("--gpu"))},
                             "will start again with its disk once its GPUs have passed.");
       }),
       "The pod's programs end. The time is not billed."},
      {"replace",
       "Start a lease again on other GPUs",
       {lease,
        flag("--allow-new-disk", "If its node has none, move to another node and lose the disk"),
        json_flag()},
       tenant([](Api& api, const Given& given) {
         return ask_of_lease(api, given, "POST", "/replace",
                             protocol::Replacement{given.has("--allow-new-disk")},
                             "is starting again on other GPUs.");
       })},
      {"on-fault",
       "Choose what becomes of a lease whose hardware fails",
       {lease,
        argument("CHOICE",
                 "wait for the repair; or replace, which may mean another node and an empty disk"),
        json_flag()},
       tenant([](Api& api, const Given& given) -> Result<> {
         const protocol::OnFault choice = *TRY(given.get<protocol::OnFault>("CHOICE"));
         return ask_of_lease(api, given, "PUT", "/on-fault", protocol::FaultChoice{choice},
                             choice == protocol::OnFault::wait
                                 ? "will wait for a repair."
                                 : "will be started on other GPUs after a fault.");
       })}};
}

}  // namespace sublet::cli
