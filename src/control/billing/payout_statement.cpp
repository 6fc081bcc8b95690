#include "control/billing/payout_statement.hpp"

#include "control/metering/takings.hpp"
#include "planning/rating.hpp"

namespace sublet::control::billing {
namespace {

using protocol::Earning;
using protocol::EarningKind;
using protocol::Payout;

// Returns its eighth-seconds, which are negative if they were given back.
Result<int64_t> check_earning(const Earning& earning) {
  const int64_t seconds = (earning.to - earning.from) / 1s;
  if (earning.gpu_eighths < 1 || Eighths{earning.gpu_eighths} > planning::kMostGpus ||
      seconds < 0 || seconds > 32 * 86400 || earning.price_per_gpu_hour < Money() ||
      earning.price_per_gpu_hour > planning::highest_price() ||
      earning.gross < -planning::highest_charge() || !check_share(earning.take_rate))
    return invalid("its size, time, price or take rate is out of range");
  const int64_t sign = earning.kind == EarningKind::usage      ? 1
                       : earning.kind == EarningKind::reversal ? -1
                                                               : 0;
  const int64_t quantity = sign * earning.gpu_eighths * seconds;
  const Money rated = planning::rate(protocol::Item::gpu, earning.price_per_gpu_hour, quantity);
  if (sign == 0 ? earning.gross > Money() : earning.gross != rated)
    return invalid("its gross amount is {}, but its kind, price and time give {}", earning.gross,
                   rated);
  const Money fee = metering::fee_on(earning);
  if (earning.fee == fee && earning.earned == earning.gross - fee) return quantity;
  return invalid("it splits into {} and a fee of {}, but its take rate gives {} and {}",
                 earning.earned, earning.fee, earning.gross - fee, fee);
}

struct LineSums {
  int64_t quantity = 0;
  Money gross;
  Money fee;
};

}  // namespace

Result<> compose(Payout& payout, std::span<const RawJson> earnings) {
  if (payout.currency_decimals < 0 || payout.currency_decimals > Money::kDecimals)
    return invalid("currency_decimals is impossible");
  std::map<std::tuple<ListingId, EarningKind, Percent>, LineSums> sums;
  std::set<std::pair<LeaseId, Time>> starts;
  payout.head = payout.previous_head;
  for (const RawJson& raw : earnings) {
    const auto earning = TRY(about("an earning", json::parse<Earning>(raw.text)));
    LineSums& line = sums[{earning.listing, earning.kind, earning.take_rate}];
    line.quantity += TRY(about(earning.id.text(), check_earning(earning)));
    if (earning.kind == EarningKind::usage && !starts.emplace(earning.lease, earning.from).second)
      return invalid("{}: its time is there twice", earning.id);
    line.gross += earning.gross;
    line.fee += earning.fee;
    payout.head = crypto::sha256_hex(payout.head + raw.text);
  }
  payout.earnings = std::ssize(earnings);
  payout.lines.clear();
  payout.total = {};
  for (const auto& [key, line] : sums) {
    const auto& [listing, kind, take_rate] = key;
    const Money gross = line.gross.rounded(payout.currency_decimals),
                fee = line.fee.rounded(payout.currency_decimals);
    payout.lines.push_back(
        {listing, kind, take_rate,
         Decimal::ratio(line.quantity, planning::unit_of(protocol::Item::gpu).base_units), gross,
         fee, gross - fee});
    payout.total += gross - fee;
  }
  return {};
}

std::string signed_payout(const RawJson& payout) { return "sublet-payout-1:" + payout.text; }

Result<Payout> verify(const protocol::PayoutEvidence& evidence,
                      const std::optional<std::string>& trusted_key) {
  if (evidence.format != protocol::kPayoutFormat)
    return invalid("the document has format {}; a newer version of Sublet may read it",
                   evidence.format);
  Payout stated = TRY(about("the payout", json::parse<Payout>(evidence.payout.text)));
  Payout computed = stated;
  TRY(compose(computed, evidence.earnings));
  if (computed.earnings != stated.earnings)
    return invalid("it covers {} earnings, and {} are there", stated.earnings, computed.earnings);
  const auto differing = std::ranges::mismatch(stated.lines, computed.lines);
  if (stated.lines != computed.lines)
    return invalid("line {} is not what the earnings give",
                   differing.in1 - stated.lines.begin() + 1);
  if (stated.total != computed.total)
    return invalid("the total is {}, but the lines add up to {}", stated.total, computed.total);
  if (stated.head != computed.head)
    return invalid("the earnings do not lead to the head that it records: one was changed");
  if (trusted_key && *trusted_key != stated.public_key)
    return invalid("it names the key {}, which is not the operator's",
                   text::printable(stated.public_key));
  if (!crypto::is_signed(signed_payout(evidence.payout), evidence.signature, stated.public_key))
    return invalid("the signature does not match: the statement was changed after issue");
  return stated;
}

Result<> check_succession(const Payout& earlier, const Payout& later) {
  if (later.previous_payout == earlier.id && later.previous_head == earlier.head &&
      later.public_key == earlier.public_key)
    return {};
  return invalid("{} does not continue the earnings and key of {}", later.id, earlier.id);
}

}  // namespace sublet::control::billing
