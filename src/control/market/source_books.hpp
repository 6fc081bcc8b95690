// Our own record of what each lease at a source has cost, against which its invoices are checked.
#pragma once

#include "control/leases/lease.hpp"
#include "control/market/sources.hpp"

namespace sublet::control::market {

struct Trade {
  static constexpr std::string_view kTable = "trades";
  Money cost() const;

  LeaseId lease;  // Ours.
  OrgId source;
  Money price_per_gpu_hour;
  Eighths eighths;
  int64_t seconds = 0;
  Money invoiced;   // Exact, before its lines were rounded.
  int64_t run = 0;  // The latest of ours that it has been started for.
  std::optional<Time> covered_until;
  int64_t output_offset = 0;
  bool warned = false;  // Of an interruption.
  bool ended = false;
  bool agrees = true;
};
SUBLET_RECORD(Trade, lease, source, price_per_gpu_hour, eighths, seconds, invoiced, run,
              covered_until, output_offset, warned, ended, agrees)

// Its name at the source, by which an order is safe to repeat and an invoice's line is known.
std::string remote_name(const LeaseId& lease);
std::optional<LeaseId> lease_named(std::string_view remote_name);

// These take a locked source, which the caller saves.
// It believes no more time than has passed since our order, and no higher price than we bid.
Result<Trade> record_trade(Tx& tx, Source& source, const leases::Lease& lease,
                           const protocol::Lease& remote);
Result<> take_invoice(Tx& tx, Source& source, const protocol::InvoiceEvidence& evidence);
Result<protocol::SourceBooks> books_of(Tx& tx, const Source& source);

}  // namespace sublet::control::market
