// Three servers on one real PostgreSQL behind HAProxy, with one node, all on the sandbox's
// loopback. Server N listens at 127.0.1.N and reaches the database at 127.0.2.N.
#pragma once

#include "e2e/site.hpp"
#include "protocol/api_client.hpp"
#include "protocol/servers.hpp"
#include "support/postgres.hpp"

namespace sublet {

class Trio {
 public:
  static constexpr const char* kDatabasePassword = "hush-of-the-database";

  explicit Trio(const std::string& server_settings = "");
  Trio(const Trio&) = delete;
  Trio& operator=(const Trio&) = delete;

  Daemon& server(int number) { return number == 1 ? *site->server : *others_.at(number - 2); }
  std::vector<protocol::Server> servers() const;
  // Waits for a lead that is online and is not `except`, and returns its number.
  int await_lead(int except = 0) const;
  void await_all_online() const;
  // Through the load balancer, or straight to one server.
  protocol::ApiClient client(const std::string& key, int number = 0, Duration timeout = 30s) const;
  std::string key_of(const std::string& org) const;
  int64_t count(const std::string& sql) const;

  // The database and two servers' data folders are on it, and it is small.
  host::Path disk() const { return "/run/trio"; }

  std::optional<Postgres> postgres;

 private:
  std::string settings_of(int number, const std::string& more) const;

  Scratch scratch_;
  std::optional<Daemon> balancer_;
  std::array<std::optional<Daemon>, 2> others_;

 public:
  std::optional<Site> site;
};

}  // namespace sublet
