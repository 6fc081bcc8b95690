#include "simulation/audit.hpp"

#include "control/billing/invoices.hpp"
#include "control/billing/statement.hpp"
#include "control/billing/verification.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/meters.hpp"
#include "control/metering/till.hpp"
#include "simulation/market_audit.hpp"

namespace sublet::simulation {
namespace {

using namespace control;
using planning::Stretch;

Duration overlap(const Stretch& one, std::span<const Stretch> others) {
  Duration sum{};
  for (const Stretch& other : others)
    sum += std::max<Duration>(std::min(one.to, other.to) - std::max(one.from, other.from), 0s);
  return sum;
}

}  // namespace

void Audit::examine(const std::function<Result<>(Tx&)>& check) {
  if (!server_.is_up()) return;
  if (const Result<> done = server_.database().read(check); !done)
    witness_.accuse(Promise::always_traceable, "the records cannot be read: {}",
                    done.error().detail);
}

void Audit::check_claims() {
  examine([&](Tx& tx) -> Result<> {
    for (const std::string& gpu :
         TRY(tx.select<std::string>("SELECT gpu FROM claims GROUP BY gpu HAVING SUM(eighths) > 8")))
      witness_.accuse(Promise::never_sold_twice, "{} has claims on more than eight eighths", gpu);
    for (const LeaseId& lease : TRY(tx.select<LeaseId>(
             "SELECT leader FROM leases WHERE ended_at IS NULL AND leader IS NOT NULL AND state IN "
             "('queued', 'reserved', 'provisioning', "
             "'verifying', 'active', 'impaired') GROUP BY leader HAVING MIN(CASE WHEN EXISTS "
             "(SELECT 1 FROM claims WHERE lease = leases.id "
             "AND quarantined = 0) THEN 1 ELSE 0 END) <> MAX(CASE WHEN EXISTS (SELECT 1 FROM "
             "claims WHERE lease = leases.id AND quarantined = "
             "0) THEN 1 ELSE 0 END) OR COUNT(DISTINCT node) NOT IN (0, COUNT(*))")))
      witness_.accuse(Promise::never_sold_twice, "{} has some of its nodes and not all", lease);
    return {};
  });
}

Result<> Audit::check_charges(Tx& tx, const leases::Lease& lease) {
  std::vector<Stretch> delivered;
  for (const auto& [number, run] : witness_.runs[lease.id]) {
    delivered.insert(delivered.end(), run.served.begin(), run.served.end());
    if (lease.rental) delivered.insert(delivered.end(), run.kept.begin(), run.kept.end());
  }
  for (Stretch& stretch : delivered)
    stretch = {stretch.from - slack_, std::min(stretch.to, server_.now()) + slack_};
  delivered = planning::joined(std::move(delivered));
  Time billed_to;
  for (const metering::Charge& charge : TRY(tx.all<metering::Charge>(
           "WHERE org = ? AND began_at >= ? AND lease = ? AND item = 'gpu' AND ended_at > "
           "began_at ORDER BY began_at",
           lease.org, lease.created_at - slack_, lease.id))) {
    const Stretch billed{charge.began_at, charge.ended_at};
    if (const Duration undelivered = billed.length() - overlap(billed, delivered); undelivered > 0s)
      witness_.accuse(Promise::never_billed_undelivered,
                      "{} was billed from {} to {}, and {} of that was not delivered", lease.id,
                      format_time(billed.from), format_time(billed.to),
                      format_duration(undelivered));
    if (billed.from < std::exchange(billed_to, billed.to))
      witness_.accuse(Promise::never_lost_or_doubled, "{} was billed twice from {}", lease.id,
                      format_time(billed.from));
  }
  return {};
}

// A member is rightly not billed while another is down, nor a run for what it did after it was
// moved, nor a supplier's node for a time in which probes did not reach it.
Result<> Audit::check_nothing_unbilled(Tx& tx, const leases::Lease& lease) {
  const Witness::Run& run = witness_.runs[lease.id][lease.run];
  const auto meter =
      TRY(tx.find<metering::Meter>("WHERE id = ?", fmt::format("{}/{}", lease.id, lease.run)));
  if (!meter || lease.leader || lease.terms.supply || run.has_lost_evidence) return {};
  const Duration served = overlap({meter->opened_at, *meter->closed_at}, run.served);
  const Duration allowed = 2 * slack_ * std::ssize(run.served) + served / 2000;
  if (1s * meter->cut_seconds < served - allowed)
    witness_.accuse(Promise::never_lost_or_doubled, "{} was served for {} s, and billed for {} s",
                    lease.id, served / 1s, meter->cut_seconds);
  return {};
}

Result<> Audit::check_invoices(Tx& tx) {
  for (const billing::StoredInvoice& stored :
       TRY(tx.all<billing::StoredInvoice>("WHERE number > ? ORDER BY number", invoices_))) {
    if (stored.number != ++invoices_)
      witness_.accuse(Promise::always_traceable, "there is no invoice {}",
                      std::exchange(invoices_, stored.number));
    const Result<> verified = [&]() -> Result<> {
      const protocol::Invoice invoice = TRY(billing::verify(
          TRY(billing::evidence_for(tx, stored)), server_.keys().invoice_signer.public_key()));
      const auto [last, is_first] = last_invoices_.try_emplace(stored.org, invoice);
      return is_first ? Result<>()
                      : billing::check_succession(std::exchange(last->second, invoice), invoice);
    }();
    if (!verified)
      witness_.accuse(Promise::always_traceable, "invoice {} does not verify: {}", stored.number,
                      verified.error().detail);
  }
  return {};
}

void Audit::check_bills() {
  examine([&](Tx& tx) -> Result<> {
    for (const LeaseId& id : TRY(tx.select<LeaseId>(
             "SELECT id FROM leases WHERE ended_at >= ? ORDER BY id", checked_until_ - slack_))) {
      if (!checked_.insert(id).second) continue;
      const leases::Lease lease = *TRY(leases::find(tx, id));
      TRY(check_charges(tx, lease));
      TRY(check_nothing_unbilled(tx, lease));
      witness_.replacements += TRY(tx.value<int64_t>(
          "SELECT COUNT(*) FROM lease_timeline WHERE lease = ? AND (message LIKE 'Starting again "
          "on other%' OR message LIKE 'Starting again on another%')",
          id));
    }
    checked_until_ = tx.now();
    return check_invoices(tx);
  });
}

Result<> Audit::check_books(Tx& tx, const OrgId& org) {
  std::map<ledger::Account, Money> replayed;
  for (const ledger::Transfer& transfer : TRY(tx.all<ledger::Transfer>("WHERE org = ?", org))) {
    replayed[transfer.debit] -= transfer.amount;
    replayed[transfer.credit] += transfer.amount;
  }
  auto balances = TRY(ledger::balances(tx, org));
  for (const auto& [account, balance] : replayed) {
    if (balances[account] != balance)
      witness_.accuse(Promise::always_traceable, "the {} of {} is {}, and its transfers come to {}",
                      name_of(account), org, balances[account], balance);
  }
  billing::Composer composer(std::nullopt);
  for (const RawJson& event : TRY(events::range(tx, org, 1, INT64_MAX))) {
    if (const Result<> taken = composer.take(event); !taken)
      witness_.accuse(Promise::always_traceable, "{}", taken.error().detail);
  }
  if (const Money charged = composer.statement(2).accrued;
      charged != replayed[ledger::Account::revenue])
    witness_.accuse(Promise::always_traceable, "the events of {} come to {}, and the ledger to {}",
                    org, charged, replayed[ledger::Account::revenue]);
  if (witness_.credits[org] != -replayed[ledger::Account::funding])
    witness_.accuse(Promise::never_lost_or_doubled, "{} paid in {}, and has been given {}", org,
                    witness_.credits[org], -replayed[ledger::Account::funding]);
  const auto leases = TRY(tx.select<LeaseId>(
      "SELECT id FROM leases WHERE org = ? AND rank = 0 AND NOT EXISTS (SELECT 1 FROM "
      "lease_timeline WHERE lease = leases.id AND message LIKE 'It takes the place of%')",
      org));
  if (std::set(leases.begin(), leases.end()) != witness_.orders[org])
    witness_.accuse(Promise::never_lost_or_doubled, "{} was told of {} leases, and has {}", org,
                    witness_.orders[org].size(), leases.size());
  return {};
}

void Audit::check_at_the_end() {
  check_claims();
  check_bills();
  examine([&](Tx& tx) -> Result<> {
    for (const auto& [org, key] : witness_.ssh_keys) TRY(check_books(tx, org));
    if (!witness_.asks.empty()) TRY(audit_market(tx, server_, witness_, slack_));
    for (const auto& [what, query] :
         {std::pair{"lease", "SELECT id || ' is ' || state FROM leases WHERE ended_at IS NULL"},
          {"repair",
           "SELECT id || ' is in ' || state || ': ' || summary FROM repairs WHERE closed_at IS "
           "NULL AND reason <> 'routine'"},
          {"claim", "SELECT gpu || ' by ' || lease FROM claims"},
          {"meter", "SELECT id FROM meters WHERE settled = 0"},
          {"outage", "SELECT id || ' of ' || lease FROM outages WHERE ended_at IS NULL"},
          {"pod", "SELECT lease || ' on ' || node FROM strays"}}) {
      for (const std::string& stuck : TRY(tx.select<std::string>(query)))
        witness_.accuse(Promise::never_lost_or_doubled, "a {} never came to an end: {}", what,
                        stuck);
    }
    return {};
  });
}

}  // namespace sublet::simulation
