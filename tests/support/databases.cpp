#include "support/databases.hpp"

#include <fcntl.h>

#include <csignal>

namespace sublet {
namespace {

constexpr uid_t kNobody = 65534;

// Listens only on a socket in its own folder.
class Postgres {
 public:
  Postgres() {
    if (geteuid() == 0) must(host::make_folder(folder_.path(), 0700, kNobody));
    must(host::run(command("initdb", {"--no-sync", "--auth=trust", "--username=test",
                                      "--encoding=UTF8", "--locale=C.UTF-8", folder_ / "data"})));
    const auto log = must(host::open_file(folder_ / "log", O_WRONLY | O_CREAT));
    server_.emplace(
        must(host::Child::start(command("postgres", {"-D", folder_ / "data", "-k", folder_.path(),
                                                     "-h", "", "-F", "-N", "200"}),
                                log, log)));
    eventually([&] { return store::connect_postgres(url("postgres")).has_value(); },
               "PostgreSQL start");
  }

  ~Postgres() {
    server_->signal(SIGQUIT);
    server_->wait(10s);
  }

  void run(const std::string& sql) const {
    must(must(store::connect_postgres(url("postgres")))->script(sql));
  }

  std::string new_database() {
    const std::string name = fmt::format("test{}", ++databases_);
    run("CREATE DATABASE " + name);
    return url(name);
  }

 private:
  std::string url(std::string_view database) const {
    return fmt::format("postgresql:///{}?user=test&host={}", database, folder_.path().native());
  }

  // PostgreSQL refuses to run as root.
  static host::Command command(const std::string& program, const host::Arguments& arguments) {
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

  Scratch folder_;
  std::optional<host::Child> server_;
  int databases_ = 0;
};

Postgres& postgres() {
  static Postgres shared;
  return shared;
}

}  // namespace

std::string empty_database(store::Dialect dialect, const Scratch& scratch) {
  return dialect == store::Dialect::sqlite ? (scratch / "test.db").native()
                                           : postgres().new_database();
}

void drop_postgres_connections() {
  postgres().run(
      "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname LIKE 'test%'");
}

}  // namespace sublet
