#include "control/metering/takings.hpp"

#include "base/calendar.hpp"
#include "planning/gpu_models.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

using protocol::EarningKind;

struct Sold {
  leases::Terms terms;
  leases::Hardware hardware;
};
SUBLET_RECORD(Sold, terms, hardware)

struct Trade {
  Time at;
  std::string model;
  std::string region;  // Empty for tokens.
  OrgId supplier;
  int64_t eighth_seconds = 0;
  Money gross;
  Money earned;
};

Result<> add_trade(Tx& tx, const OrgId& buyer, const Trade& trade) {
  TRY(
      tx.execute("INSERT INTO trade_weeks AS had (org, week, model, region, supplier, "
                 "eighth_seconds, gross, earned) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                 "ON CONFLICT (org, week, model, region, supplier) DO UPDATE SET eighth_seconds = "
                 "had.eighth_seconds + excluded.eighth_seconds, "
                 "gross = had.gross + excluded.gross, earned = had.earned + excluded.earned",
                 buyer, week_of(trade.at), trade.model, trade.region, trade.supplier,
                 trade.eighth_seconds, trade.gross.count(6), trade.earned.count(6)));
  return {};
}

// The row stops changing once it has reached a GPU-hour.
Result<> count_toward_first_hour(Tx& tx, const OrgId& buyer, const Trade& trade, Time until) {
  TRY(
      tx.execute("INSERT INTO first_hours AS had (org, eighth_seconds, model, region, at) VALUES "
                 "(?, ?, ?, ?, ?) ON CONFLICT (org) DO UPDATE SET "
                 "eighth_seconds = had.eighth_seconds + excluded.eighth_seconds, model = "
                 "excluded.model, region = excluded.region, at = excluded.at "
                 "WHERE had.eighth_seconds < ?",
                 buyer, trade.eighth_seconds, trade.model, trade.region, until,
                 planning::unit_of(protocol::Item::gpu).base_units));
  return {};
}

}  // namespace

Money fee_on(const protocol::Earning& earning) {
  return earning.kind <= EarningKind::reversal ? earning.take_rate.of(earning.gross) : Money();
}

Result<ledger::Transfer> record_sale(Tx& tx, const OrgId& buyer, protocol::Earning sale) {
  const auto [terms, hardware] =
      TRY(tx.value<Sold>("SELECT terms, hardware FROM leases WHERE id = ?", sale.lease));
  const int64_t sign = sale.kind == EarningKind::usage      ? 1
                       : sale.kind == EarningKind::reversal ? -1
                                                            : 0;
  Trade trade{.at = sale.from,
              .model = planning::short_name(hardware.gpu_model),
              .region = hardware.topology.value_or(protocol::Topology()).location.region,
              .eighth_seconds = sign * sale.gpu_eighths * ((sale.to - sale.from) / 1s),
              .gross = sale.gross};
  ledger::Transfer owed{sale.id.text() + "/supply", buyer, ledger::Cause::supply,
                        ledger::Account::supply_cost, ledger::Account::payable};
  if (const auto& supply = terms.supply; supply && supply->cost) {
    trade.supplier = supply->org;
    trade.earned = planning::rate(protocol::Item::gpu, *supply->cost, trade.eighth_seconds);
  } else if (supply) {
    sale.listing = supply->listing;
    sale.take_rate = supply->take_rate;
    sale.fee = fee_on(sale);
    owed.amount = trade.earned = sale.earned = sale.gross - sale.fee;
    trade.supplier = supply->org;
    TRY(tx.insert(StoredEarning{sale.id, supply->org, sale.lease, supply->is_own,
                                sign > 0 ? sale.to : Time(), sale.earned.count(6),
                                json::canonical_of(sale)}));
  }
  if (terms.price_per_gpu_hour == Money() || (terms.supply && terms.supply->is_own)) return owed;
  TRY(add_trade(tx, buyer, trade));
  if (sign > 0) TRY(count_toward_first_hour(tx, buyer, trade, sale.to));
  return owed;
}

Result<> record_token_sale(Tx& tx, const OrgId& buyer, const std::string& tariff, Time at,
                           Money amount) {
  return amount == Money()
             ? Result<>()
             : add_trade(tx, buyer,
                         {.at = at, .model = tariff.substr(0, tariff.find(" (")), .gross = amount});
}

Result<> settle_earnings(Tx& tx, std::span<const StoredEarning> earnings, const PayoutId& payout) {
  for (const StoredEarning& earning : earnings)
    TRY(tx.execute("UPDATE earnings SET payout = ? WHERE id = ?", payout, earning.id));
  return {};
}

}  // namespace sublet::control::metering
