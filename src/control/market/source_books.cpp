#include "control/market/source_books.hpp"

#include "control/billing/verification.hpp"
#include "control/ledger/ledger.hpp"
#include "control/notifications/notices.hpp"
#include "planning/invoice_lines.hpp"
#include "planning/rating.hpp"

namespace sublet::control::market {
namespace {

constexpr std::string_view kRemotePrefix = "for-";
constexpr size_t kMostDifferences = 20;

// An invoice and a lease each round their slices in the twelfth place.
bool is_borne_out(const Trade& trade) { return trade.invoiced <= trade.cost() + Money::of(1, 6); }

Result<> raise_difference(Tx& tx, const Source& source, std::string message) {
  return notifications::tell_staff(
      tx, {protocol::NoticeType::books_differ, source.org, std::nullopt, source.org.text(),
           fmt::format("The books of {} differ from ours", source.name), std::move(message),
           "/federation"});
}

Result<> keep_difference(Tx& tx, Source& source, const std::string& difference) {
  if (source.differences.size() < kMostDifferences) source.differences.push_back(difference);
  return raise_difference(tx, source, difference);
}

std::string describe_excess(const Trade& trade) {
  return fmt::format("It has invoiced {} for {}, and our records give {}.",
                     trade.invoiced.rounded(4), trade.lease, trade.cost().rounded(4));
}

}  // namespace

Money Trade::cost() const { return planning::charge(price_per_gpu_hour, eighths, seconds); }

std::string remote_name(const LeaseId& lease) { return fmt::format("{}{}", kRemotePrefix, lease); }

std::optional<LeaseId> lease_named(std::string_view remote_name) {
  const auto id =
      LeaseId::parse(remote_name.substr(std::min(kRemotePrefix.size(), remote_name.size())));
  return id && remote_name.starts_with(kRemotePrefix) ? std::optional(*id) : std::nullopt;
}

Result<Trade> record_trade(Tx& tx, Source& source, const leases::Lease& lease,
                           const protocol::Lease& remote) {
  auto trade = TRY(tx.find<Trade>("WHERE lease = ?", lease.id));
  if (!trade) {
    trade = {lease.id, source.org,
             std::clamp(remote.price_per_gpu_hour, Money(), *lease.terms.supply->cost),
             lease.eighths};
    TRY(tx.insert(*trade));
  }
  source.recorded -= trade->cost();
  trade->seconds = std::clamp<int64_t>(remote.billed_seconds, 0,
                                       std::max<int64_t>((tx.now() - lease.created_at) / 1s, 0));
  source.recorded += trade->cost();
  trade->ended = is_final(remote.state);
  trade->agrees = is_borne_out(*trade);
  return *trade;
}

Result<> take_invoice(Tx& tx, Source& source, const protocol::InvoiceEvidence& evidence) {
  auto invoice = TRY(json::parse<protocol::Invoice>(evidence.invoice.text));
  const auto lines = std::exchange(invoice.lines, {});
  const auto before = std::exchange(source.last_invoice, invoice);
  const Result<> verified = [&]() -> Result<> {
    TRY(billing::verify(evidence, source.public_key));
    return before ? billing::check_succession(*before, invoice) : Result<>();
  }();
  if (!verified)
    return keep_difference(tx, source,
                           text::printable(fmt::format("Its invoice {} does not verify: {}.",
                                                       invoice.number, verified.error().detail),
                                           400));
  std::map<LeaseId, Trade> trades;
  for (const protocol::InvoiceLine& line : lines) {
    const auto lease = lease_named(line.lease_name.value_or(""));
    const auto trade = TRY(tx.find<Trade>("WHERE lease = ? AND source = ?", lease, source.org));
    if (trade) {
      trades.try_emplace(trade->lease, *trade).first->second.invoiced += planning::amount_of(line);
      source.recorded += line.amount - planning::amount_of(line);
    } else if (line.amount > Money()) {
      TRY(keep_difference(
          tx, source,
          fmt::format("Its invoice {} has {} for \"{}\", which we did not order.", invoice.number,
                      line.amount, text::printable(line.description))));
    } else {
      source.recorded += line.amount;
    }
  }
  for (auto& [lease, trade] : trades) {
    trade.agrees = is_borne_out(trade);
    TRY(tx.update(trade));
    if (!trade.agrees) TRY(raise_difference(tx, source, describe_excess(trade)));
  }
  ++source.invoices;
  source.invoiced += invoice.subtotal;
  return ledger::post(
      tx, {{fmt::format("{}/{}", source.org, invoice.id), source.org, ledger::Cause::supply,
            ledger::Account::supply_cost, ledger::Account::payable, invoice.subtotal}});
}

Result<protocol::SourceBooks> books_of(Tx& tx, const Source& source) {
  const Money recorded = source.recorded.rounded(6);
  protocol::SourceBooks books{recorded, source.invoiced, recorded - source.invoiced,
                              source.invoices, source.differences};
  for (const Trade& trade :
       TRY(tx.all<Trade>("WHERE source = ? AND agrees = 0 ORDER BY lease LIMIT 20", source.org)))
    books.differences.push_back(describe_excess(trade));
  return books;
}

}  // namespace sublet::control::market
