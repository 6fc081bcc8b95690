#include "simulation/market_audit.hpp"

#include "control/billing/payout_statement.hpp"
#include "control/billing/payouts.hpp"
#include "control/events/chain.hpp"
#include "control/leases/lease.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/takings.hpp"

namespace sublet::simulation {
namespace {

using namespace control;

// From the buyer's own chain of events, which its invoices are made from.
Result<> add_charges(Tx& tx, const OrgId& buyer, std::map<LeaseId, Money>& charged) {
  for (const RawJson& raw : TRY(events::range(tx, buyer, 1, INT64_MAX))) {
    const auto event = TRY(json::parse<protocol::Event>(raw.text));
    const auto add = [&]<class Data>(std::type_identity<Data>, bool is_credit) -> Result<> {
      if (event.type != Data::kType) return {};
      const Data data = TRY(json::parse<Data>(event.data.text));
      charged[data.lease] += is_credit ? -data.amount : data.amount;
      return {};
    };
    TRY(add(std::type_identity<protocol::UsageRecorded>(), false));
    TRY(add(std::type_identity<protocol::UsageReversed>(), true));
    TRY(add(std::type_identity<protocol::OutageCredited>(), true));
  }
  return {};
}

Result<> check_split(Tx& tx, Witness& witness, const leases::Lease& lease, Money charged) {
  Money earned, fees;
  for (const metering::StoredEarning& stored :
       TRY(tx.all<metering::StoredEarning>("WHERE lease = ?", lease.id))) {
    const auto earning = TRY(json::parse<protocol::Earning>(stored.body.text));
    earned += earning.earned;
    fees += earning.fee;
    if (earning.take_rate != lease.terms.supply->take_rate)
      witness.accuse(Promise::always_split_whole,
                     "{} was sold with a take rate of {}%, and split at {}%", lease.id,
                     lease.terms.supply->take_rate, earning.take_rate);
  }
  if (charged != earned + fees)
    witness.accuse(Promise::always_split_whole,
                   "{} was charged {}, which was split into {} and a fee of {}", lease.id, charged,
                   earned, fees);
  witness.trade.charged += charged;
  witness.trade.earned += earned;
  witness.trade.fees += fees;
  return {};
}

// One that was started again may have been sold again then.
void check_floor(Witness& witness, const leases::Lease& lease, Duration slack) {
  const Time last_sold =
      lease.run > 1 ? lease.ended_at.value_or(lease.created_at) : lease.created_at;
  if (std::ranges::none_of(witness.asks[lease.terms.supply->listing], [&](const Witness::Ask& ask) {
        return ask.during.from <= last_sold + slack && ask.during.to >= lease.created_at - slack &&
               lease.terms.price_per_gpu_hour >=
                   (lease.terms.interruptible ? ask.floor : ask.price);
      }))
    witness.accuse(Promise::never_below_the_floor,
                   "{} was sold at {}, which is less than its supplier asked then", lease.id,
                   lease.terms.price_per_gpu_hour);
}

// Returns what they paid, before it was rounded.
Result<Money> check_payouts(Tx& tx, const Server& server, Witness& witness) {
  Money settled;
  std::map<OrgId, protocol::Payout> latest;
  for (const billing::StoredPayout& stored :
       TRY(tx.all<billing::StoredPayout>("ORDER BY number"))) {
    const Result<> verified = [&]() -> Result<> {
      const protocol::PayoutEvidence evidence = TRY(billing::evidence_for(tx, stored));
      const protocol::Payout payout =
          TRY(billing::verify(evidence, server.keys().invoice_signer.public_key()));
      for (const RawJson& earning : evidence.earnings)
        settled += TRY(json::parse<protocol::Earning>(earning.text)).earned;
      const auto [last, is_first] = latest.try_emplace(stored.org, payout);
      return is_first ? Result<>()
                      : billing::check_succession(std::exchange(last->second, payout), payout);
    }();
    if (!verified)
      witness.accuse(Promise::always_split_whole, "payout {} does not verify: {}", stored.number,
                     verified.error().detail);
    ++witness.trade.payouts_verified;
  }
  return settled;
}

}  // namespace

Result<> audit_market(Tx& tx, const Server& server, Witness& witness, Duration slack) {
  std::map<LeaseId, Money> charged;
  for (const auto& [org, key] : witness.ssh_keys) TRY(add_charges(tx, org, charged));
  for (const leases::Lease& lease :
       TRY(tx.all<leases::Lease>("WHERE node IN (SELECT node FROM listings) ORDER BY id"))) {
    if (!lease.terms.supply) {
      witness.accuse(Promise::always_split_whole,
                     "{} ran on a supplier's node as the operator's own", lease.id);
      continue;
    }
    TRY(check_split(tx, witness, lease, charged[lease.id]));
    check_floor(witness, lease, slack);
    ++witness.trade.leases;
    witness.trade.auction_leases += lease.terms.interruptible ? 1 : 0;
  }
  Money owed;
  for (const OrgId& org : TRY(tx.select<OrgId>("SELECT id FROM organisations")))
    owed += TRY(ledger::balance(tx, org, ledger::Account::payable));
  if (const Money unpaid = witness.trade.earned - TRY(check_payouts(tx, server, witness));
      owed != unpaid)
    witness.accuse(Promise::always_split_whole,
                   "suppliers have {} still to be paid, and the ledger says {}", unpaid, owed);
  return {};
}

}  // namespace sublet::simulation
