#include "support/postgres.hpp"

#include <fcntl.h>

#include <csignal>

#include "store/connection.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

constexpr uid_t kNobody = 65534;

// PostgreSQL refuses to run as root.
host::Command postgres_command(const std::string& program, const host::Arguments& arguments) {
  const auto versions = host::list_folder("/usr/lib/postgresql");
  host::Command made{.arguments = {"env", "--chdir=/", "setpriv", "--pdeathsig=QUIT"}};
  if (geteuid() == 0)
    made.arguments.insert(made.arguments.end(),
                          {"--reuid=65534", "--regid=65534", "--clear-groups"});
  made.arguments.push_back(versions.empty() ? program
                                            : (versions.back() / "bin" / program).native());
  made.arguments.insert(made.arguments.end(), arguments.begin(), arguments.end());
  return made;
}

}  // namespace

Postgres::Postgres(host::Path folder, host::Arguments options)
    : folder_(std::move(folder)), options_(std::move(options)) {
  must(host::make_folder(folder_, 0700, geteuid() == 0 ? std::optional(kNobody) : std::nullopt));
  must(host::run(
      postgres_command("initdb", {"--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8",
                                  "--locale=C.UTF-8", folder_ / "data"})));
  start();
}

void Postgres::start() {
  const auto log = must(host::open_file(folder_ / "log", O_WRONLY | O_CREAT | O_APPEND));
  host::Arguments arguments{"-D", folder_ / "data", "-k", folder_, "-N", "200"};
  arguments.insert(arguments.end(), options_.begin(), options_.end());
  eventually(
      [&] {
        // It refuses to start while a process of the last one is still leaving.
        if (!server_ || !is_running())
          server_.emplace(
              must(host::Child::start(postgres_command("postgres", arguments), log, log)));
        return store::connect_postgres(url("postgres")).has_value();
      },
      "PostgreSQL start");
}

void Postgres::crash() {
  server_->signal(SIGQUIT);
  server_->wait(20s);
}

Result<> Postgres::run(const std::string& sql, std::string_view database) const {
  return TRY(store::connect_postgres(url(database)))->script(sql);
}

std::string Postgres::url(std::string_view database) const {
  return fmt::format("postgresql:///{}?user=test&host={}", database, folder_.native());
}

std::string Postgres::new_database(std::string_view like) {
  const std::string name = fmt::format("test{}", ++databases_);
  must(run(fmt::format("CREATE DATABASE {} TEMPLATE {}", name, like)));
  return url(name);
}

}  // namespace sublet
