#include "gateway/teller.hpp"

#include "base/log.hpp"

namespace sublet::gateway {

namespace inference = control::inference;

struct Teller::Round {
  struct Entry {
    std::shared_ptr<Purse> purse;
    Money spent, flow;
    int64_t limit_reads;
    std::vector<Purse::Waiter> waiters;
  };

  Duration began;
  std::vector<inference::Parcel> parcels;
  std::vector<inference::Want> wants;
  std::vector<Entry> entries;
};

namespace {

constexpr Duration kRenewEvery = 30s;
// So that a client which calls now and then finds an allowance waiting.
constexpr Duration kKeepIdle = 10min;

}  // namespace

std::shared_ptr<Purse> Teller::purse_of(const OrgId& org, const ProjectId& project) {
  std::shared_ptr<Purse>& purse = purses_[project];
  if (!purse) purse = std::make_shared<Purse>(org, project);
  return purse;
}

void Teller::learn(Purse& purse, const control::metering::Room& room, int64_t mark) {
  purse.limit = purse.posted + room.amount;
  for (const auto& [at, amount] : purse.postings) {
    if (at > mark) purse.limit -= amount;
  }
  purse.limit_is_the_budgets = room.is_the_budgets;
  ++purse.limit_reads;
}

// The oldest are folded into the next, which can only make a limit lower.
void Teller::note_posted(Purse& purse, Money amount) {
  purse.posted += amount;
  purse.postings.emplace_back(++postings_, amount);
  if (purse.postings.size() <= 64) return;
  purse.postings[1].second += purse.postings.front().second;
  purse.postings.pop_front();
}

bool Teller::hold(Purse& purse, Money amount, Duration now) {
  const Money all = purse.spent + purse.held + amount;
  const bool is_live = now - purse.renewed_at < control::metering::kAllowanceLife - 10s;
  if (amount > Money() && (!is_live || all > purse.ceiling || all > purse.limit)) return false;
  purse.held += amount;
  purse.peak = std::max(purse.peak, purse.held);
  purse.used_at = now;
  return true;
}

Checked<> Teller::check_limit(const Purse& purse, Money amount) const {
  const Money left = std::max(purse.limit - purse.spent, Money());
  if (purse.held + amount <= left) return {};
  const std::string_view what = purse.limit_is_the_budgets ? "the project's budget" : "your credit";
  if (amount <= left) {
    return std::unexpected(net::Refusal{
        429, "credit_held",
        fmt::format("what is left of {} is held for requests in flight; send fewer at once",
                    what)});
  }
  return std::unexpected(net::Refusal{
      429, "insufficient_quota",
      fmt::format(
          "this request could cost {0} {2}, and {3} has {1} {2} left; {4}, or lower max_tokens",
          amount.rounded(6), left.rounded(6), policy_.billing.currency, what,
          purse.limit_is_the_budgets ? "have it raised" : "add some")});
}

void Teller::hold_later(Purse& purse, Money amount, Purse::Decided decided) {
  if (const Checked<> affordable = check_limit(purse, amount); !affordable)
    return decided(affordable);
  purse.waiters.push_back({amount, std::move(decided)});
  purse.used_at = monotonic_now();
  make_round();
}

void Teller::settle(Purse& purse, Money held, Tab& tab, const protocol::TokenCounts& counts) {
  purse.held -= held;
  if (counts.requests == 0) return;
  purse.spent += tab.use.prices.cost_of(counts);
  spool_.append(tab, counts);
}

void Teller::settle_posted(Purse& purse, Money held, Money cost) {
  purse.held -= held;
  purse.spent += cost;
  note_posted(purse, cost);
}

void Teller::make_round() {
  if (in_round_ || halted_) return;
  const auto round = std::make_shared<Round>(monotonic_now(), spool_.seal());
  for (auto each = purses_.begin(); each != purses_.end();) {
    const std::shared_ptr<Purse> purse = (each++)->second;
    const Money flow = purse->spent - purse->posted;
    const bool is_idle = round->began - purse->used_at > kKeepIdle && purse->held + flow == Money();
    const bool is_due =
        purse->ceiling > purse->posted && round->began - purse->renewed_at > kRenewEvery;
    if (is_idle && purse->ceiling <= purse->posted && purse.use_count() == 2)
      purses_.erase(purse->project);
    if (!is_due && flow == Money() && purse->waiters.empty()) continue;
    inference::Want want{purse->org, purse->project, purse->held};
    for (const Purse::Waiter& waiter : purse->waiters) want.needed += waiter.amount;
    purse->peak = std::max(purse->peak.scaled(63, 64), want.needed);
    if (!is_idle) want.spare = Money::of(1) + (purse->peak + flow).scaled(4, 1);
    round->wants.push_back(want);
    round->entries.push_back(
        {purse, purse->spent, flow, purse->limit_reads, std::exchange(purse->waiters, {})});
  }
  if (round->parcels.empty() && round->wants.empty()) return;
  in_round_ = true;
  loop_.ask(
      [this, &taken = *round] {
        return database_.write([&](Tx& tx) {
          return inference::post(tx, policy_.billing, gateway(), taken.parcels, taken.wants);
        });
      },
      [this, round](const Result<std::vector<inference::Grant>>& grants) {
        take_grants(*round, grants);
      });
}

void Teller::take_grants(Round& round, const Result<std::vector<inference::Grant>>& grants) {
  if (log::succeeded(grants, "post the use of tokens")) spool_.forget(round.parcels.size());
  for (size_t index = 0; Round::Entry& entry : round.entries) {
    Purse& purse = *entry.purse;
    if (grants) {
      const inference::Grant& grant = (*grants)[index++];
      note_posted(purse, entry.flow);
      purse.ceiling = entry.spent + grant.amount;
      purse.renewed_at = round.began;
      // A reading since the round began may know of a change that the round does not.
      if (purse.limit_reads == entry.limit_reads) {
        purse.limit = entry.spent + grant.room.amount;
        purse.limit_is_the_budgets = grant.room.is_the_budgets;
      }
    }
    for (Purse::Waiter& waiter : entry.waiters) {
      if (!grants) {
        waiter.decided(std::unexpected(
            net::Refusal{503, "unavailable", "the server cannot use its database; try again"}));
      } else if (hold(purse, waiter.amount, monotonic_now())) {
        waiter.decided({});
      } else {
        // The next round will have what it lacks, or will show that there is none.
        hold_later(purse, waiter.amount, std::move(waiter.decided));
      }
    }
  }
  in_round_ = false;
  if (std::ranges::any_of(purses_, [](const auto& each) { return !each.second->waiters.empty(); }))
    make_round();
}

Result<> Teller::close_books() {
  const std::vector<inference::Parcel> parcels = spool_.seal();
  spool_.number_after(TRY(database_.write([&](Tx& tx) -> Result<int64_t> {
    TRY(inference::post(tx, policy_.billing, gateway(), parcels, {}));
    TRY(control::metering::return_allowances(tx, gateway()));
    return inference::last_posted(tx, gateway());
  })));
  spool_.forget(parcels.size());
  return {};
}

}  // namespace sublet::gateway
