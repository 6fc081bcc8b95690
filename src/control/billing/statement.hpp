// An invoice's lines as a pure function of events. Issuing and verifying both use it.
#pragma once

#include <map>
#include <span>

#include "planning/invoice_lines.hpp"

namespace sublet::control::billing {

struct Statement {
  std::vector<protocol::InvoiceLine> lines;
  Money subtotal;
  Money accrued;  // The sum of the events' own amounts, before any line was rounded.
  std::vector<protocol::EventMark> carried_forward;
};

// Takes an invoice's events in order. It fails, naming the event, if one is at odds with itself or
// bills time twice or off the meter.
class Composer {
 public:
  // Charges that begin after the period are checked, and carried forward.
  explicit Composer(std::optional<Month> period) : period_(period) {}

  // One that was brought forward has already been checked against its meter.
  Result<> take(const RawJson& event, bool brought_forward = false);
  Statement statement(int currency_decimals) const;

 private:
  // The time in which a lease's next usage must lie.
  struct Window {
    Time from = Time::min();
    Time to = Time::max();
    bool may_round_up = true;
    std::optional<int64_t> seconds;  // So far, if the run began on this invoice.
    Time credited_to = Time::min();
    Time reversed_to = Time::min();
  };

  // The charge that the event makes, if it makes one.
  Result<std::optional<protocol::InvoiceLine>> read(const protocol::Event& event,
                                                    bool brought_forward);
  static Result<> advance(Window& window, const protocol::UsageRecorded& usage);
  static Result<> advance(Window& window, const protocol::OutageCredited& credit);
  static Result<> advance(Window& window, const protocol::UsageReversed& reversal);

  std::optional<Month> period_;
  planning::InvoiceLines lines_;
  Money accrued_;
  std::vector<protocol::EventMark> carried_;
  std::map<LeaseId, Window> windows_;
};

// Fills in each tax's amount, and returns their sum.
Money levy(std::vector<protocol::Tax>& taxes, Money subtotal, int currency_decimals);

// The bytes that an invoice's signature covers.
std::string signed_bytes(const RawJson& invoice);

}  // namespace sublet::control::billing
