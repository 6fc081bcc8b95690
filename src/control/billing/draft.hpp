// An organisation's next invoice, as its events stand. It needs the organisation's lock.
#pragma once

#include "control/billing/statement.hpp"
#include "control/policy/policy.hpp"
#include "store/tx.hpp"

namespace sublet::control::billing {

class Draft {
 public:
  // Running leases count up to their latest evidence.
  static Result<Draft> of(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                          std::optional<Month> period);

  // Takes the events that were appended since.
  Result<> catch_up();
  Statement statement() const { return composer_.statement(decimals_); }

  OrgId org;
  std::optional<InvoiceId> previous_invoice;
  protocol::ChainRange chain;  // All but `carried_forward`.

 private:
  Draft(Tx& tx, OrgId org, std::optional<Month> period, int decimals)
      : org(std::move(org)), tx_(&tx), composer_(period), decimals_(decimals) {}

  Result<> take(const RawJson& event, bool brought_forward);

  Tx* tx_;
  Composer composer_;
  int decimals_;
};

}  // namespace sublet::control::billing
