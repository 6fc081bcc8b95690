#include "control/billing/statement.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "planning/rating.hpp"

namespace sublet::control::billing {
namespace {

using protocol::InvoiceLine;
using protocol::UsageRecorded;

// The time in which a lease's next usage must lie.
struct Window {
  Time from = Time::min();
  Time to = Time::max();
  bool may_round_up = true;
  std::optional<int64_t> seconds;  // So far, if the run began on this invoice.
};

Result<> check_time(const UsageRecorded& usage, const Window& window) {
  if (!usage.rounds_up) {
    if (usage.seconds >= 1 && usage.seconds <= planning::kMostSeconds &&
        usage.to - usage.from == 1s * usage.seconds) {
      return {};
    }
    return invalid("it bills {} seconds, which is not the time from its start to its end",
                   usage.seconds);
  }
  if (!window.may_round_up) return invalid("it rounds up a run that is not to be rounded up");
  const int64_t run = window.seconds.value_or(*usage.rounds_up);
  if (run != *usage.rounds_up || run % 60 < 1 || usage.seconds != 60 - run % 60 ||
      usage.to != usage.from) {
    return invalid("{} seconds do not round a run of {} up to a minute", usage.seconds, run);
  }
  return {};
}

Result<> check(const UsageRecorded& usage, const Window& window) {
  const Eighths gpus{usage.gpu_eighths};
  if (gpus.count < 1 || gpus > planning::kMostGpus || usage.price_per_gpu_hour < Money() ||
      usage.price_per_gpu_hour > planning::highest_price()) {
    return invalid("its size or price is out of range");
  }
  TRY(check_time(usage, window));
  const Money amount = planning::charge(usage.price_per_gpu_hour, gpus, usage.seconds);
  if (usage.amount != amount) {
    return invalid("its amount is {}, but its price and time give {}", usage.amount, amount);
  }
  if (usage.from < window.from) return invalid("it bills time already billed, or before hand-over");
  if (usage.to > window.to) return invalid("it bills time after the meter closed");
  return {};
}

class Composer {
 public:
  Result<> take(const protocol::Event& event) {
    if (event.format != protocol::kEventFormat) {
      return invalid("it has format {}; a newer version of Sublet can read it", event.format);
    }
    if (event.type == UsageRecorded::kType) {
      return add(event.id, TRY(json::parse<UsageRecorded>(event.data.text)));
    }
    if (event.type == protocol::MeterOpened::kType) {
      const auto opened = TRY(json::parse<protocol::MeterOpened>(event.data.text));
      windows_[opened.lease] = {
          .from = opened.from, .may_round_up = opened.by_the_minute, .seconds = 0};
    } else if (event.type == protocol::MeterClosed::kType) {
      const auto closed = TRY(json::parse<protocol::MeterClosed>(event.data.text));
      windows_[closed.lease].to = closed.to;
    } else if (event.type != protocol::CreditPosted::kType) {
      return invalid("its type is \"{}\"; a newer version of Sublet may know it",
                     text::printable(event.type));
    }
    return {};
  }

  Statement finish(int currency_decimals) {
    for (InvoiceLine& line : statement_.lines) {
      line.amount = planning::charge(line.price_per_gpu_hour, {line.gpu_eighths}, line.seconds,
                                     currency_decimals);
      statement_.total += line.amount;
    }
    return std::move(statement_);
  }

 private:
  Result<> add(const EventId& id, const UsageRecorded& usage) {
    Window& window = windows_[usage.lease];
    TRY(check(usage, window));
    window.from = usage.to;
    if (usage.rounds_up) window.may_round_up = false;
    if (window.seconds) *window.seconds += usage.seconds;
    const auto [entry, is_new] = line_numbers_.try_emplace(
        {usage.lease, usage.gpu_eighths, usage.price_per_gpu_hour}, statement_.lines.size());
    if (is_new) {
      statement_.lines.push_back({usage.lease, usage.lease_name, usage.project, usage.offer,
                                  usage.gpu_eighths, usage.price_per_gpu_hour, usage.from});
    }
    InvoiceLine& line = statement_.lines[entry->second];
    line.to = usage.to;
    line.seconds += usage.seconds;
    if (line.seconds > planning::kMostSeconds) return invalid("its lease is billed for a century");
    line.event_ids.push_back(id);
    statement_.accrued += usage.amount;
    return {};
  }

  Statement statement_;
  std::map<LeaseId, Window> windows_;
  std::map<std::tuple<LeaseId, int64_t, Money>, size_t> line_numbers_;
};

}  // namespace

Result<Statement> compose(std::span<const RawJson> events, int currency_decimals) {
  Composer composer;
  for (const RawJson& raw : events) {
    const auto event = TRY(json::parse<protocol::Event>(raw.text));
    TRY(about(fmt::format("event {} ({})", event.sequence, event.id), composer.take(event)));
  }
  return composer.finish(currency_decimals);
}

std::string signed_bytes(const RawJson& invoice) { return "sublet-invoice-1:" + invoice.text; }

}  // namespace sublet::control::billing
