// Charges for what is held apart from a lease, by its size and for as long as it is held: volumes,
// snapshots, backups, objects and addresses. Each change needs the organisation's lock.
#pragma once

#include "base/ids.hpp"
#include "control/policy/policy.hpp"
#include "protocol/services.hpp"
#include "store/tx.hpp"

namespace sublet::control::metering {

struct Holding {
  static constexpr std::string_view kTable = "holdings";

  std::string id;
  OrgId org;
  ProjectId project;
  protocol::ServiceKind service{};
  int64_t level = 0;           // Bytes or addresses.
  std::optional<NodeId> node;  // Time in which this is silent is not charged.
  Money price;                 // As listed when the stretch that is not yet charged began.
  Time since;
};
SUBLET_RECORD(Holding, id, org, project, service, level, node, price, since)

Result<std::vector<protocol::ServicePrice>> service_prices(Tx& tx);
Result<Money> price_of(Tx& tx, protocol::ServiceKind service);
// What is held already pays it from its next slice.
Result<protocol::ServicePrice> set_service_price(Tx& tx, const protocol::ServicePrice& price);
// Fails if the service has a price and the organisation has nothing to spend.
Result<> check_credit_for(Tx& tx, const OrgId& org, protocol::ServiceKind service);

// Charges up to now at the old level, and goes on at the new one. A level of 0 ends it.
Result<> hold(Tx& tx, Holding holding);
Result<> charge_holdings(Tx& tx, const OrgId& org, Time until = Time::max());
// For a node that reports again after a silence, before its report is recorded.
Result<> skip_silence(Tx& tx, const NodeId& node);

Time start_of_slice(const BillingPolicy& policy, Time time);
Result<std::vector<OrgId>> orgs_with_holdings_before(Tx& tx, Time time);

}  // namespace sublet::control::metering
