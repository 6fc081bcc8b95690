// sublet payout, and sublet admin payouts
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/owned_commands.hpp"
#include "protocol/payouts.hpp"

namespace sublet::cli {
namespace {

using protocol::Payout;
using protocol::PayoutRun;

Row payout_row(const Payout& payout) {
  return {std::to_string(payout.number), clock_time(payout.issued_at), payout.supplier,
          fmt::format("{} {}", payout.total.text(payout.currency_decimals), payout.currency),
          payout.id.text()};
}

void print_payout(const Payout& payout) {
  print_line(fmt::format("Payout {} ({}), for earnings until {} UTC", payout.number, payout.id,
                         clock_time(payout.earned_until)));
  print_line(fmt::format("From {} to {}, at account {}", payout.issuer, payout.payee.name,
                         payout.payee.account));
  print_line("");
  const int decimals = payout.currency_decimals;
  std::vector<Row> rows{
      {"NODE", "KIND", "GPU-HOURS", "CHARGED", "TAKE RATE", "FEE", payout.currency}};
  for (const protocol::PayoutLine& line : payout.lines)
    rows.push_back({payout.node_names.at(line.listing.text()), std::string(name_of(line.kind)),
                    fmt::format("{}", line.gpu_hours), line.gross.text(decimals),
                    fmt::format("{}%", line.take_rate), line.fee.text(decimals),
                    line.earned.text(decimals)});
  rows.push_back({"Total", "", "", "", "", "", payout.total.text(decimals)});
  print_rows(rows);
}

const Row kPayoutRunHeading{"RUN", "AT (UTC)", "PAYOUTS", "TOTAL"};

Row payout_run_row(const PayoutRun& run) {
  return {run.id.text(), clock_time(run.at), std::to_string(run.payouts), run.total.text(2)};
}

std::vector<Command> payout_run_commands() {
  constexpr Role kSide = Role::operator_;
  static constexpr const char* kRuns = "/operator/v1/payout-runs";
  return {{"run",
           "Issue a statement to each supplier that is due one",
           {json_flag()},
           as(kSide,
              [](Api& api, const Given& given) {
                return show_row(given, api.send<PayoutRun>("POST", kRuns, protocol::Nothing()),
                                kPayoutRunHeading, &payout_run_row);
              }),
           "It moves no money. Give the run's `bank-file` to your bank."},
          {"runs",
           "List payout runs",
           {json_flag()},
           as(kSide,
              [](Api& api, const Given& given) {
                return show_list(given, api.list<PayoutRun>(kRuns), kPayoutRunHeading,
                                 "There has been no run.", &payout_run_row);
              })},
          {"bank-file",
           "Export a run's transfers as CSV",
           {argument("RUN", "Its id"), output_option()},
           as(kSide, [](Api& api, const Given& given) -> Result<> {
             return save_download(
                 given, TRY(api.fetch("GET", path_to(kRuns, given.text("RUN"), "/bank.csv"))));
           })}};
}

}  // namespace

Command payouts_command(Role side) {
  const Option payout = argument("PAYOUT", "Its id");
  const auto path = [side](const Given& given) {
    return path_to(v1(side, "/payouts"), given.text("PAYOUT"));
  };
  Command payouts =
      group(side == Role::tenant ? "payout" : "payouts",
            side == Role::tenant ? "Read a supplier's statements and check them" : "Pay suppliers",
            {list_command(side, "/payouts", "payouts",
                          {"NUMBER", "ISSUED (UTC)", "SUPPLIER", "TOTAL", "ID"}, &payout_row),
             {"show",
              "Show a statement",
              {payout, json_flag()},
              as(side,
                 [path](Api& api, const Given& given) {
                   return show(given, api.get<Payout>(path(given)), &print_payout);
                 })},
             {"evidence",
              "Download a statement with the earnings behind it",
              {payout, output_option()},
              as(side, [path](Api& api, const Given& given) {
                return save_evidence(api, given, path(given), "payout");
              })}});
  std::ranges::move(
      side == Role::tenant ? std::vector{verify_payout_command()} : payout_run_commands(),
      std::back_inserter(payouts.children));
  return payouts;
}

}  // namespace sublet::cli
