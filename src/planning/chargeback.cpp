#include "planning/chargeback.hpp"

#include <algorithm>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "planning/attribution.hpp"
#include "planning/stretches.hpp"

namespace sublet::planning {
namespace {

using protocol::CardTime;
using protocol::CostKind;
using protocol::CostLine;

constexpr int64_t kMicrosInHour = 1h / 1us;

Decimal hours_in(int64_t micros) { return Decimal::ratio(micros, kMicrosInHour); }

class TeamBook {
 public:
  explicit TeamBook(const ChargebackTerms& terms) : terms_(terms) {}

  Result<> enter(const CardTime& card, Time day) {
    if (card.sampled.empty()) return {};
    const Money price = TRY(terms_.prices.of(card));
    int64_t sampled_us = 0;
    for (const auto& [from, to] : card.sampled) {
      const auto [last, is_first] = last_seen_.try_emplace({card.node, card.gpu}, from);
      if (const Time before = std::exchange(last->second, to); before < from)
        enter_gap(card, {before, from}, price);
      sampled_us += (to - from) / 1us;
      seen_.push_back({from, to});
    }
    const bool by_memory = terms_.basis == protocol::CostBasis::memory;
    std::vector<Key> keys;
    std::vector<int64_t> weights;
    for (const protocol::PodTime& pod : card.pods) {
      keys.emplace_back(CostKind::team,
                        terms_.by == protocol::CostGrouping::team ? pod.team : pod.namespace_);
      weights.push_back(by_memory ? pod.held_us : pod.allocated_us);
      enter_holding(card, pod, price);
    }
    keys.insert(keys.end(),
                {{CostKind::idle, ""}, {CostKind::driver, ""}, {CostKind::unattributed, ""}});
    weights.insert(weights.end(),
                   {by_memory ? card.idle_us : card.unallocated_us, by_memory ? card.driver_us : 0,
                    by_memory ? card.unattributed_us : card.unknown_allocation_us});
    if (std::ranges::max(weights) == 0) weights.back() = 1;
    int64_t dealt_us = 0;
    Money dealt;
    for (size_t at = 0; const int64_t micros : apportion(sampled_us, weights)) {
      const Money due = price.scaled(dealt_us += micros, kMicrosInHour);
      post(keys[at++], card, price, day, {micros, due - std::exchange(dealt, due)});
    }
    report_.simulated |= card.simulated;
    return {};
  }

  protocol::Chargeback close() {
    report_.lines = lines_of(totals_);
    int64_t micros = 0;
    for (const auto& [key, amount] : totals_) {
      micros += amount.micros;
      report_.total += amount.cost;
    }
    report_.gpu_hours = hours_in(micros);
    report_.total = report_.total.rounded(terms_.currency_decimals);
    spread_overheads();
    round_lines();
    for (const auto& [day, amounts] : days_)
      report_.days.push_back({format_date(day), lines_of(amounts)});
    for (const auto& [kind, cards] : priced_)
      report_.cards.push_back(
          {kind.first, kind.second, std::ssize(cards.gpus), hours_in(cards.micros)});
    list_holdings();
    list_gaps();
    return std::move(report_);
  }

 private:
  using Key = std::pair<CostKind, std::string>;
  struct Amount {
    int64_t micros = 0;
    Money cost;
  };
  struct Priced {
    std::set<std::string> gpus;
    int64_t micros = 0;
  };
  struct Held {
    protocol::PodHolding holding;
    bool was_allocated = false;
  };

  void post(const Key& key, const CardTime& card, Money price, Time day, Amount amount) {
    if (amount.micros == 0 && key.first != CostKind::team) return;
    for (Amount* sum : {&totals_[key], &days_[day][key]}) {
      sum->micros += amount.micros;
      sum->cost += amount.cost;
    }
    Priced& priced = priced_[{card.model, price}];
    priced.gpus.insert(card.gpu);
    priced.micros += amount.micros;
  }

  void enter_gap(const CardTime& card, Stretch gap, Money price) {
    ++gaps_[gap];
    for (Time from = gap.from; from < gap.to; from = start_of_day(from) + 24h) {
      const int64_t micros = (std::min(gap.to, start_of_day(from) + 24h) - from) / 1us;
      post({CostKind::gap, ""}, card, price, start_of_day(from),
           {micros, price.scaled(micros, kMicrosInHour)});
    }
  }

  void enter_holding(const CardTime& card, const protocol::PodTime& pod, Money price) {
    Held& held = holdings_
                     .try_emplace({pod.namespace_, pod.pod, pod.team},
                                  Held{{pod.namespace_, pod.pod, pod.team, pod.engine}})
                     .first->second;
    const Money gib = Decimal::ratio(card.bytes, kGiB, Money::kDecimals).value;
    held.holding.held_gib_hours.value += gib.scaled(pod.held_us, kMicrosInHour, 6);
    held.holding.unused_gib_hours.value += gib.scaled(pod.unused_us, kMicrosInHour, 6);
    held.holding.held_cost += price.scaled(pod.held_us, kMicrosInHour);
    held.holding.unused_cost += price.scaled(pod.unused_us, kMicrosInHour);
    held.was_allocated |= pod.allocated_us > 0 || card.unknown_allocation_us > 0;
  }

  static std::vector<CostLine> lines_of(const std::map<Key, Amount>& amounts) {
    std::vector<CostLine> lines;
    lines.reserve(amounts.size());
    for (const auto& [key, amount] : amounts)
      lines.push_back({key.first, key.second, hours_in(amount.micros), Money(), amount.cost});
    std::ranges::sort(lines, {}, [](const CostLine& line) {
      return std::tuple(line.kind, -line.cost, line.name);
    });
    return lines;
  }

  void spread_overheads() {
    Money pool, teams;
    for (const CostLine& line : report_.lines) {
      if (line.kind == CostKind::team) teams += line.cost;
      if (terms_.spread.contains(line.kind)) pool += line.cost;
    }
    // As many places as a count of the teams' cost can hold.
    const int places = teams < Money::of(1'000'000) ? Money::kDecimals : 2;
    if (teams.count(places) == 0) return;
    std::erase_if(report_.lines,
                  [&](const CostLine& line) { return terms_.spread.contains(line.kind); });
    Money weighed, dealt;
    for (CostLine& line : report_.lines) {
      if (line.kind != CostKind::team) continue;
      const Money due = pool.scaled((weighed += line.cost).count(places), teams.count(places));
      line.spread = due - std::exchange(dealt, due);
      line.cost += line.spread;
    }
  }

  // What rounding each line leaves over goes to those that it took the most from.
  void round_lines() {
    const int places = terms_.currency_decimals;
    std::vector<std::pair<Money, CostLine*>> errors;
    Money missing = report_.total;
    for (CostLine& line : report_.lines) {
      errors.emplace_back(line.cost.rounded(places) - line.cost, &line);
      line.cost = line.cost.rounded(places);
      line.spread = line.spread.rounded(places);
      missing -= line.cost;
    }
    const Money coin = Money::of(missing < Money() ? -1 : 1, places);
    std::ranges::sort(errors, {}, [&](const auto& each) {
      return std::pair(coin < Money() ? -each.first : each.first, each.second);
    });
    for (auto each = errors.begin(); each != errors.end() && missing != Money();
         ++each, missing -= coin)
      each->second->cost += coin;
  }

  void list_holdings() {
    using protocol::PodHolding;
    for (const auto& [name, held] : holdings_) {
      const PodHolding& pod = held.holding;
      if (pod.unused_gib_hours > Decimal()) report_.unused.push_back(pod);
      if (pod.held_gib_hours == Decimal()) continue;
      if (!pod.engine.empty()) report_.reserved_at_start.push_back(pod);
      if (!held.was_allocated) report_.never_allocated.push_back(pod);
    }
    for (const auto& [list, cost] : {std::pair{&report_.unused, &PodHolding::unused_cost},
                                     {&report_.reserved_at_start, &PodHolding::held_cost},
                                     {&report_.never_allocated, &PodHolding::held_cost}}) {
      std::ranges::sort(*list, {}, [&](const PodHolding& pod) {
        return std::tuple(-(pod.*cost), pod.namespace_, pod.pod);
      });
      list->resize(std::min(list->size(), terms_.most_holdings));
    }
  }

  void list_gaps() {
    Stretches known = seen_;
    for (const auto& [gap, gpus] : gaps_) known.push_back(gap);
    for (const Stretch& blank : without({{terms_.from, terms_.to}}, joined(std::move(known))))
      gaps_[blank];
    for (const auto& [gap, gpus] : gaps_) report_.gaps.push_back({gap.from, gap.to, gpus});
  }

  const ChargebackTerms& terms_;
  protocol::Chargeback report_{terms_.from, terms_.to,       terms_.basis,
                               terms_.by,   terms_.currency, terms_.currency_decimals};
  std::map<Key, Amount> totals_;
  std::map<Time, std::map<Key, Amount>> days_;
  std::map<std::pair<std::string, Money>, Priced> priced_;
  std::map<std::array<std::string, 3>, Held> holdings_;
  std::map<std::pair<std::string, std::string>, Time> last_seen_;
  std::map<Stretch, int64_t> gaps_;
  Stretches seen_;
};

std::string rule_of(const ChargebackTerms& terms, const protocol::Chargeback& report) {
  std::string rule =
      fmt::format("Each {} pays for {}, for as long as {}. How busy a GPU was plays no part.",
                  name_of(terms.by),
                  terms.basis == protocol::CostBasis::memory
                      ? "the part of each card's memory that its pods held"
                      : "the part of each card that its pods were given",
                  terms.basis == protocol::CostBasis::memory ? "they held it" : "they had it");
  std::vector<std::string> spread;
  for (const CostKind kind : terms.spread) {
    if (std::ranges::count(report.lines, kind, &CostLine::kind) == 0)
      spread.emplace_back(name_of(kind));
  }
  if (!spread.empty())
    rule += fmt::format(" These costs are spread in proportion to each {}'s own: {}.",
                        name_of(terms.by), text::join(spread, ", "));
  return rule;
}

}  // namespace

Result<protocol::Chargeback> charge_back(std::span<const protocol::RollUp> days,
                                         const ChargebackTerms& terms) {
  TeamBook book(terms);
  for (const protocol::RollUp& day : days) {
    for (const CardTime& card : day.cards) TRY(book.enter(card, start_of_day(day.from)));
  }
  protocol::Chargeback report = book.close();
  report.rule = rule_of(terms, report);
  return report;
}

}  // namespace sublet::planning
