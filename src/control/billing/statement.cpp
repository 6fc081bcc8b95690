#include "control/billing/statement.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/events/chain.hpp"
#include "planning/rating.hpp"
#include "planning/service_credit.hpp"

namespace sublet::control::billing {
namespace {

using protocol::InvoiceLine;
using protocol::Item;

bool is_price(Money price) { return price >= Money() && price <= planning::highest_price(); }
bool is_charge(Money amount) { return amount >= Money() && amount <= planning::highest_charge(); }

Result<InvoiceLine> line_of(const protocol::UsageRecorded& usage) {
  const Eighths gpus{usage.gpu_eighths};
  if (gpus.count < 1 || gpus > planning::kMostGpus || !is_price(usage.price_per_gpu_hour))
    return invalid("its size or price is out of range");
  if (usage.seconds < 1 || usage.seconds > planning::kMostSeconds ||
      usage.to - usage.from != (usage.rounds_up ? 0s : 1s * usage.seconds))
    return invalid("it bills {} seconds, which is not the time from its start to its end",
                   usage.seconds);
  return InvoiceLine{.item = Item::gpu,
                     .lease = usage.lease,
                     .lease_name = usage.lease_name,
                     .project = usage.project,
                     .offer = usage.offer,
                     .term = usage.term.value_or(protocol::Term::on_demand),
                     .gpu_eighths = gpus.count,
                     .from = usage.from,
                     .to = usage.to,
                     .quantity = gpus.count * usage.seconds,
                     .unit_price = usage.price_per_gpu_hour,
                     .list_price = usage.list_price.value_or(usage.price_per_gpu_hour),
                     .amount = usage.amount};
}

Result<InvoiceLine> line_of(const protocol::QuantityRecorded& usage) {
  if (!(is_meter(usage.meter) || is_tokens(usage.meter)) || !is_price(usage.unit_price) ||
      usage.included < 0 || usage.included > usage.quantity ||
      usage.quantity > planning::kMostQuantity) {
    return invalid("its meter, quantity or price is out of range");
  }
  return InvoiceLine{.item = usage.meter,
                     .lease = usage.lease,
                     .lease_name = usage.lease_name,
                     .project = usage.project,
                     .offer = usage.offer,
                     .from = usage.from,
                     .to = usage.to,
                     .quantity = usage.quantity,
                     .included = usage.included,
                     .unit_price = usage.unit_price,
                     .list_price = usage.list_price,
                     .amount = usage.amount};
}

Result<InvoiceLine> line_of(const protocol::FeeCharged& fee) {
  if (!is_charge(fee.amount)) return invalid("its amount is out of range");
  return InvoiceLine{.item = Item::fee,
                     .description = fee.description,
                     .lease = fee.lease,
                     .lease_name = fee.lease_name,
                     .project = fee.project,
                     .offer = fee.offer,
                     .from = fee.from,
                     .to = fee.from,
                     .quantity = 1,
                     .unit_price = fee.amount,
                     .list_price = fee.amount,
                     .amount = fee.amount};
}

Result<InvoiceLine> line_of(const protocol::PromotionApplied& applied) {
  if (!is_charge(applied.amount)) return invalid("its amount is out of range");
  return InvoiceLine{.item = Item::promotion,
                     .from = applied.from,
                     .to = applied.from,
                     .quantity = 1,
                     .unit_price = -applied.amount,
                     .list_price = -applied.amount,
                     .amount = -applied.amount};
}

template <class Data>
Result<> check_given_back(const Data& given) {
  if (given.gpu_eighths < 1 || Eighths{given.gpu_eighths} > planning::kMostGpus ||
      !is_price(given.price_per_gpu_hour))
    return invalid("its size or price is out of range");
  if (given.to > given.from && given.to <= Month::of(given.from).ends()) return {};
  return invalid("its time does not lie within one month");
}

template <class Data>
Result<InvoiceLine> line_giving_back(const Data& given, Money due) {
  if (given.amount != due)
    return invalid("its amount is {}, but its terms give {}", given.amount, due);
  return InvoiceLine{.item = Item::service_credit,
                     .description = planning::description_of(given),
                     .lease = given.lease,
                     .lease_name = given.lease_name,
                     .project = given.project,
                     .offer = given.offer,
                     .from = given.from,
                     .to = given.to,
                     .quantity = 1,
                     .unit_price = -due,
                     .list_price = -due,
                     .amount = -due};
}

Result<InvoiceLine> line_of(const protocol::OutageCredited& credit) {
  TRY(check_given_back(credit));
  TRY(planning::check(credit.service_level));
  if (credit.earlier_seconds < 0 || !is_charge(credit.charged) || !is_charge(credit.credited))
    return invalid("its earlier outages or charges are out of range");
  return line_giving_back(credit, planning::credit_for(credit));
}

Result<InvoiceLine> line_of(const protocol::UsageReversed& reversal) {
  TRY(check_given_back(reversal));
  return line_giving_back(reversal,
                          planning::charge(reversal.price_per_gpu_hour, {reversal.gpu_eighths},
                                           (reversal.to - reversal.from) / 1s));
}

template <class Data>
Result<Data> data_of(const protocol::Event& event) {
  return json::parse<Data>(event.data.text);
}

}  // namespace

Result<> Composer::advance(Window& window, const protocol::UsageRecorded& usage) {
  if (usage.rounds_up) {
    if (!std::exchange(window.may_round_up, false))
      return invalid("it rounds up a run that is not to be rounded up");
    const int64_t run = window.seconds.value_or(*usage.rounds_up);
    if (run != *usage.rounds_up || run % 60 < 1 || usage.seconds != 60 - (run % 60))
      return invalid("{} seconds do not round a run of {} up to a minute", usage.seconds, run);
  }
  if (usage.from < window.from) return invalid("it bills time already billed, or before hand-over");
  if (usage.to > window.to) return invalid("it bills time after the meter closed");
  if (!usage.rounds_up && usage.from < window.credited_to)
    return invalid("it bills time in an outage");
  window.from = usage.to;
  if (window.seconds) *window.seconds += usage.seconds;
  return {};
}

Result<> Composer::advance(Window& window, const protocol::OutageCredited& credit) {
  if (credit.from < std::max(window.from, window.credited_to))
    return invalid("it credits time that was billed, or credited already");
  window.credited_to = credit.to;
  return {};
}

Result<> Composer::advance(Window& window, const protocol::UsageReversed& reversal) {
  if (reversal.from < window.reversed_to || (window.seconds && reversal.to > window.from))
    return invalid("it gives back time that was not billed, or was given back already");
  window.reversed_to = reversal.to;
  if (window.seconds) *window.seconds -= (reversal.to - reversal.from) / 1s;
  return {};
}

Result<std::optional<InvoiceLine>> Composer::read(const protocol::Event& event,
                                                  bool brought_forward) {
  using namespace protocol;
  if (event.format != kEventFormat)
    return invalid("it has format {}; a newer version of Sublet can read it", event.format);
  if (event.type == UsageRecorded::kType) {
    const auto usage = TRY(data_of<UsageRecorded>(event));
    InvoiceLine line = TRY(line_of(usage));
    Window& window = windows_[usage.lease];
    TRY(advance(window, usage));
    if (brought_forward) window.may_round_up = true;
    return line;
  }
  const auto give_back = [&](const auto& given) -> Result<InvoiceLine> {
    InvoiceLine line = TRY(line_of(given));
    TRY(advance(windows_[given.lease], given));
    return line;
  };
  if (event.type == OutageCredited::kType) return give_back(TRY(data_of<OutageCredited>(event)));
  if (event.type == UsageReversed::kType) return give_back(TRY(data_of<UsageReversed>(event)));
  if (event.type == QuantityRecorded::kType) return line_of(TRY(data_of<QuantityRecorded>(event)));
  if (event.type == FeeCharged::kType) return line_of(TRY(data_of<FeeCharged>(event)));
  if (event.type == PromotionApplied::kType) return line_of(TRY(data_of<PromotionApplied>(event)));
  constexpr std::string_view kChargeNothing[] = {CreditPosted::kType, PaymentPosted::kType,
                                                 PromotionGranted::kType, PromotionExpired::kType,
                                                 CreditNoteIssued::kType};
  if (event.type == MeterOpened::kType) {
    const auto opened = TRY(data_of<MeterOpened>(event));
    windows_[opened.lease] = {
        .from = opened.from, .may_round_up = opened.by_the_minute, .seconds = 0};
  } else if (event.type == MeterClosed::kType) {
    const auto closed = TRY(data_of<MeterClosed>(event));
    windows_[closed.lease].to = closed.to;
  } else if (std::ranges::count(kChargeNothing, event.type) == 0) {
    return invalid("its type is \"{}\"; a newer version of Sublet may know it",
                   text::printable(event.type));
  }
  return std::nullopt;
}

Result<> Composer::take(const RawJson& raw, bool brought_forward) {
  const auto event = TRY(json::parse<protocol::Event>(raw.text));
  const Result<> taken = [&]() -> Result<> {
    std::optional<InvoiceLine> part = TRY(read(event, brought_forward));
    if (!part) return {};
    if (const Money amount = planning::amount_of(*part); amount != part->amount)
      return invalid("its amount is {}, but its price and quantity give {}", part->amount, amount);
    if (period_ && part->from >= period_->ends()) {
      carried_.push_back({event.id, events::hash_of(raw)});
      return {};
    }
    accrued_ += part->amount;
    if (accrued_ > planning::highest_charge().scaled(100'000, 1))
      return invalid("the invoice's total is out of range");
    part->event_ids = {event.id};
    return lines_.add(*std::move(part));
  }();
  return taken ? taken : about(fmt::format("event {} ({})", event.sequence, event.id), taken);
}

Statement Composer::statement(int currency_decimals) const {
  Statement statement{
      .lines = lines_.rounded(currency_decimals), .accrued = accrued_, .carried_forward = carried_};
  for (const InvoiceLine& line : statement.lines) statement.subtotal += line.amount;
  return statement;
}

Money levy(std::vector<protocol::Tax>& taxes, Money subtotal, int currency_decimals) {
  Money sum;
  for (protocol::Tax& tax : taxes) {
    tax.amount = tax.reverse_charged ? Money() : tax.rate.of(subtotal, currency_decimals);
    sum += tax.amount;
  }
  return sum;
}

std::string signed_bytes(const RawJson& invoice) { return "sublet-invoice-1:" + invoice.text; }

}  // namespace sublet::control::billing
