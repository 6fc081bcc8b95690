// Finds the server and the key that a command should use.
#pragma once

#include "cli/command.hpp"
#include "host/files.hpp"
#include "protocol/api_client.hpp"

namespace sublet::cli {

using Api = protocol::ApiClient;

enum class Role { tenant, operator_ };

struct Login {
  std::string url;
  std::string key;
  std::string authority;  // PEM text, for a server whose certificate the system does not trust.
};
SUBLET_RECORD(Login, url, key, authority)

std::optional<std::string> from_environment(const char* name);
host::Path home_folder();
// ~/.config/sublet
host::Path own_folder();

Role role_of(std::string_view key);
Result<> save_login(const Login& login);
Result<Login> find_login(Role role);
Result<net::ClientSettings> settings_for(const Login& login);
constexpr int kUsualAttempts = 3;
Result<Api> connect(const Login& login, int attempts = kUsualAttempts);
Result<Api> connect(Role role, int attempts = kUsualAttempts);

// A command's body that is handed a client.
std::function<Result<>(const Given&)> as(Role role,
                                         std::function<Result<>(Api&, const Given&)> body);
// The same for a public route, which needs no key if SUBLET_URL is set.
std::function<Result<>(const Given&)> as_anyone(std::function<Result<>(Api&, const Given&)> body);

// A route that both listeners have, such as "/members".
inline std::string v1(Role side, std::string_view path) {
  return fmt::format("{}/v1{}", side == Role::tenant ? "" : "/operator", path);
}
// "/v1/leases/" and a name that is safe in a URL.
std::string path_to(std::string_view collection, std::string_view name, std::string_view more = {});

// A file that the user named, or standard input for "-", as plain UTF-8.
Result<std::string> read_input(const std::string& path, size_t most = kMiB);

}  // namespace sublet::cli
