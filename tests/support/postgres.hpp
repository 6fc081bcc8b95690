// A real PostgreSQL, in a folder of its own.
#pragma once

#include "host/process.hpp"

namespace sublet {

class Postgres {
 public:
  // Unless `options` say otherwise, it listens only on a socket in the folder, and never syncs.
  explicit Postgres(host::Path folder, host::Arguments options = {"-h", "", "-F"});
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres() { crash(); }

  void start();
  void crash();
  bool is_running() { return !server_->wait(0ms); }

  Result<> run(const std::string& sql, std::string_view database = "postgres") const;
  std::string url(std::string_view database) const;
  std::string new_database(std::string_view like = "template1");

 private:
  const host::Path folder_;
  const host::Arguments options_;
  std::optional<host::Child> server_;
  int databases_ = 0;
};

}  // namespace sublet
