// sublet admin leases
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {
namespace {

auto admin(std::function<Result<>(Api&, const Given&)> body) {
  return as(Role::operator_, std::move(body));
}

}  // namespace

Command admin_leases_command() {
  static const std::string kPath = "/operator/v1/leases";
  return group(
      "leases", "See, order and end any customer's leases",
      {{"ls",
        "List leases",
        {flag("-a,--all", "Include those that have ended"), json_flag()},
        admin(
            [](Api& api, const Given& given) { return show_leases(api, given, Role::operator_); })},
       launch_for_command(),
       extend_command(Role::operator_),
       renew_command(Role::operator_),
       {"rm",
        "Terminate a lease and wipe its disk",
        {argument("ID", "The lease's id"), json_flag()},
        admin([](Api& api, const Given& given) {
          return show(given, api.remove<protocol::Lease>(path_to(kPath, given.text("ID"))),
                      [](const protocol::Lease& lease) {
                        print_line(fmt::format("{} is {}.", lease.name, name_of(lease.state)));
                      });
        })}});
}

}  // namespace sublet::cli
