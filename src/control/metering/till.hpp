// The one way in which an organisation is charged. Each charge is an event, a ledger transfer and
// a row for the usage report, and it counts toward budgets, pilots and allowances.
#pragma once

#include <map>

#include "base/calendar.hpp"
#include "control/events/chain.hpp"
#include "control/ledger/ledger.hpp"
#include "protocol/payouts.hpp"

namespace sublet::control::metering {

struct Charge {
  static constexpr std::string_view kTable = "charges";

  EventId event;
  OrgId org;
  std::optional<std::string> source;
  protocol::Item item{};
  ProjectId project;
  std::optional<LeaseId> lease;
  std::optional<std::string> offer;
  std::optional<std::string> description;
  std::optional<protocol::Term> term;
  int64_t eighths = 0;
  Money price;
  Money list_price;
  int64_t quantity = 0;
  int64_t included = 0;
  Time began_at;
  Time ended_at;
};
SUBLET_RECORD(Charge, event, org, source, item, project, lease, offer, description, term, eighths,
              price, list_price, quantity, included, began_at, ended_at)

// The names of an organisation's running totals.
std::string spent_in(const ProjectId& project, Month month);
std::string spent_on(std::string_view offer);
std::string used_under(std::string_view offer, protocol::Item meter, Month month);
std::string set_up_for(std::string_view offer);
Result<Money> tally(Tx& tx, const OrgId& org, const std::string& name);

// It needs the organisation's lock. Nothing else may append to the chain until it is closed.
class Till {
 public:
  Till(Tx& tx, OrgId org) : tx_(tx), org_(std::move(org)), chain_(tx, org_) {}

  // These work out the event's `amount`, and `included` from the month's allowance in units.
  Result<> charge(protocol::UsageRecorded usage);
  Result<> charge(protocol::QuantityRecorded usage, std::optional<int64_t> allowance);
  Result<EventId> charge(const protocol::FeeCharged& fee);

  // These take their `amount` off what is owed.
  Result<> give_back(const protocol::OutageCredited& credit);
  Result<> give_back(const protocol::UsageReversed& reversal);
  Result<Money*> total(const std::string& name);
  // Posts to the ledger, and saves the totals.
  Result<> close();

 private:
  Result<> enter(const Charge& charge, Money amount);
  template <class Data>
  Result<> enter_credit(const Data& given, protocol::EarningKind kind);

  Tx& tx_;
  OrgId org_;
  events::Appender chain_;
  std::vector<ledger::Transfer> transfers_;
  std::map<std::string, Money> totals_;
};

// Locks the organisation itself.
Result<EventId> charge_fee(Tx& tx, const OrgId& org, const protocol::FeeCharged& fee);

}  // namespace sublet::control::metering
