// A request as its handler sees it.
#pragma once

#include <set>
#include "api/caller.hpp"
#include "net/http.hpp"
#include "protocol/placement.hpp"
#include "store/database.hpp"

namespace sublet::api {

// What the audit log will say of a request, beyond what its route and its caller give.
struct Trail {
  std::optional<control::identity::User> actor;  // For someone who is only now signing in.
  std::set<OrgId> orgs;                          // Whose things were touched, if not the caller's.
  std::string resource;
  std::string detail;
};

// Outside any transaction. It is for handlers that hash, count attempts or call other servers.
struct Visit {
  // Runs the transaction that makes the change, and records it in the audit log.
  template <class F>
  auto commit(F work) {
    return database.write([&](Tx& tx) -> decltype(work(tx)) {
      auto done = work(tx);
      if (done) TRY(record(tx));
      return done;
    });
  }

  store::Database& database;
  const net::Request& request;
  Caller caller;
  std::vector<std::string> placeholders;
  net::Response response;  // For cookies, headers and tunnels. The body is what is returned.
  Trail trail;
  std::function<Result<>(Tx&)> record;
  // Set by an order that finds no room, and called once its transaction has been undone.
  std::function<Result<protocol::Shortage>()> review_shortage;
};

// Inside the request's one transaction, which is read-only for GET and may be run again.
struct Call {
  control::identity::Tenant tenant() const { return caller.tenant(); }
  // The value of one of the path's {placeholders}.
  const std::string& id(size_t index = 0) const { return visit.placeholders[index]; }
  // Holds the reply back, and runs the handler again when the topic is signalled.
  void wait_for(std::string topic, Duration most = 20s) {
    visit.response.wait = net::Wait{std::move(topic), most};
  }

  Tx& tx;
  Visit& visit;
  const Caller& caller = visit.caller;
};

}  // namespace sublet::api
