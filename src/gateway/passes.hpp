// Who a request is from and on what terms, remembered for a few seconds.
#pragma once

#include <unordered_map>

#include "gateway/catalogue.hpp"
#include "gateway/pace.hpp"
#include "gateway/teller.hpp"

namespace sublet::gateway {

struct Identity {
  control::identity::Tenant tenant;
  ProjectId project;
  std::string key;  // An API key's id, or "console".
  protocol::TokenLimits limits;
};

// Checks a request's key or session for a permission. It may block.
using Identify = std::function<Result<Identity>(const net::Request&, protocol::Permission)>;

// What one pass has of one model.
struct Booking {
  Tab& tab(protocol::Tier tier) { return tabs[static_cast<size_t>(tier)]; }

  std::shared_ptr<Pool> pool;
  std::string cache_salt;
  uint64_t route_salt = 0;
  std::shared_ptr<Pace> pace;  // The organisation's.
  std::array<Tab, 4> tabs;
};

struct Pass {
  Identity who;
  Percent discount;
  std::shared_ptr<Purse> purse;
  std::shared_ptr<Pace> pace;  // The key's.
  Duration expires_at{};
  int64_t generation = 0;  // Of the catalogue that the bookings are from.
  std::map<std::string, std::shared_ptr<Booking>, std::less<>> bookings;
};

class Passes {
 public:
  using Issued = std::function<void(const Result<std::shared_ptr<Pass>>&)>;
  // Runs on a worker.
  using Ask = std::function<Result<Identity>()>;

  Passes(net::Loop& loop, store::Database& database, Teller& teller, Catalogue& catalogue)
      : loop_(loop), database_(database), teller_(teller), catalogue_(catalogue) {}

  // Null if it has to be asked for.
  std::shared_ptr<Pass> find(const std::string& credential, Duration now) const;
  // Requests with one credential share one reading of the database.
  void ask(const std::string& credential, Ask ask, Issued issued);
  // Null if the pass has no model of that name.
  std::shared_ptr<Booking> book(Pass& pass, std::string_view model);

  // Something of the organisation's has changed.
  void recall(std::string_view org);
  void tidy(Duration now);

 private:
  struct Terms;
  struct Asking {
    Ask ask;
    std::vector<Issued> waiting;
    std::set<std::string, std::less<>> changed;  // Organisations, since the reading began.
    int readings = 0;
  };

  void read(const std::string& credential);
  void issue(const std::string& credential, const Result<Terms>& terms, int64_t mark);
  std::shared_ptr<Pace> pace_of(const std::string& name);

  net::Loop& loop_;
  store::Database& database_;
  Teller& teller_;
  Catalogue& catalogue_;
  std::unordered_map<std::string, std::shared_ptr<Pass>> passes_;
  std::map<std::string, Asking> asking_;
  std::map<std::string, std::shared_ptr<Pace>> paces_;
};

}  // namespace sublet::gateway
