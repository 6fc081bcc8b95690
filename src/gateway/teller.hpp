// Holds each request's worst case against an allowance in memory, and posts the spool in rounds.
#pragma once

#include <deque>

#include "gateway/shaping.hpp"
#include "gateway/spool.hpp"
#include "net/loop.hpp"
#include "store/database.hpp"

namespace sublet::gateway {

// One project's money, as the gateway knows it. The first five count from when the purse was made.
struct Purse {
  using Decided = std::function<void(Checked<>)>;
  struct Waiter {
    Money amount;
    Decided decided;
  };

  OrgId org;
  ProjectId project;
  Money spent, held;
  Money posted;   // The part of `spent` that the database has.
  Money ceiling;  // `spent` and `held` together stay within this, which is the allowance,
  Money limit;    // and within this, which is all that the project could have.
  bool limit_is_the_budgets = false;
  int64_t limit_reads = 0;
  std::deque<std::pair<int64_t, Money>> postings;  // The last few, each with its mark.
  Money peak;                                      // Of what was held, fading.
  Duration used_at{}, renewed_at{};
  std::vector<Waiter> waiters;
};

class Teller {
 public:
  Teller(net::Loop& loop, store::Database& database, const control::Policy& policy, Spool spool)
      : loop_(loop), database_(database), policy_(policy), spool_(std::move(spool)) {}

  const std::string& gateway() const { return spool_.gateway(); }
  bool can_record() const { return !spool_.is_broken(); }

  std::shared_ptr<Purse> purse_of(const OrgId& org, const ProjectId& project);
  // Take a mark before the database is read, so that a limit errs on the low side.
  int64_t mark() const { return postings_; }
  static void learn(Purse& purse, const control::metering::Room& room, int64_t mark);

  // True if the allowance covers it. Otherwise ask `hold_later`, which draws more if there is any.
  static bool hold(Purse& purse, Money amount, Duration now);
  void hold_later(Purse& purse, Money amount, Purse::Decided decided);
  // Frees the hold, and spools the counts.
  void settle(Purse& purse, Money held, Tab& tab, const protocol::TokenCounts& counts);
  // For use that has been committed with a batch's results.
  void settle_posted(Purse& purse, Money held, Money cost);

  void make_round();
  void halt() { halted_ = true; }
  // Posts everything and gives the allowances back. It blocks, so it is for when the loop is not
  // running.
  Result<> close_books();

 private:
  struct Round;

  Checked<> check_limit(const Purse& purse, Money amount) const;
  void note_posted(Purse& purse, Money amount);
  void take_grants(Round& round, const Result<std::vector<control::inference::Grant>>& grants);

  net::Loop& loop_;
  store::Database& database_;
  const control::Policy& policy_;
  Spool spool_;
  std::map<ProjectId, std::shared_ptr<Purse>> purses_;
  int64_t postings_ = 0;
  bool in_round_ = false, halted_ = false;
};

}  // namespace sublet::gateway
