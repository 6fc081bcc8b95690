#include "cli/session.hpp"

#include <cstdlib>

#include "base/text.hpp"

namespace sublet::cli {
namespace {

constexpr const char* kLocalOperatorKey = "/var/lib/sublet/operator.key";
constexpr const char* kLocalOperatorUrl = "http://127.0.0.1:8471";

host::Path login_file(Role role) {
  return own_folder() / (role == Role::tenant ? "login.json" : "operator-login.json");
}

}  // namespace

// A key goes only to the URL from the same source, so a saved one is never sent somewhere new.
Result<Login> find_login(Role role) {
  const auto key = from_environment("SUBLET_API_KEY");
  const auto url = from_environment("SUBLET_URL");
  if (const auto operator_key = from_environment("SUBLET_OPERATOR_KEY");
      operator_key && role == Role::operator_) {
    return Login{from_environment("SUBLET_OPERATOR_URL").value_or(kLocalOperatorUrl),
                 *operator_key};
  }
  if (key && role_of(*key) == role) {
    if (!url) return invalid("SUBLET_API_KEY is set, but SUBLET_URL is not");
    return Login{*url, *key};
  }
  if (host::exists(login_file(role))) {
    Login saved = TRY(host::read_json<Login>(login_file(role)));
    if (role == Role::tenant && url && *url != saved.url) {
      return invalid("SUBLET_URL is not where you logged in; set SUBLET_API_KEY too, or unset it");
    }
    return saved;
  }
  if (const std::string local = host::read_value(kLocalOperatorKey);
      role == Role::operator_ && !local.empty()) {
    return Login{from_environment("SUBLET_OPERATOR_URL").value_or(kLocalOperatorUrl), local};
  }
  return fail(
      ErrorKind::unauthenticated, "not_logged_in", "{}",
      role == Role::tenant
          ? "there is no tenant key; run `sublet login`, or set SUBLET_URL and SUBLET_API_KEY"
          : "there is no operator key; run this as root on the server, or `sublet login` at "
            "the operator listener, or set SUBLET_OPERATOR_URL and SUBLET_OPERATOR_KEY");
}

std::optional<std::string> from_environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || text::trim(value).empty()) return std::nullopt;
  return std::string(text::trim(value));
}

host::Path home_folder() { return from_environment("HOME").value_or("/"); }

host::Path own_folder() {
  return host::Path(from_environment("XDG_CONFIG_HOME").value_or(home_folder() / ".config")) /
         "sublet";
}

Role role_of(std::string_view key) {
  return key.starts_with("sublet_operator_") ? Role::operator_ : Role::tenant;
}

Result<> save_login(const Login& login) {
  TRY(host::make_folder(own_folder()));
  return host::write_file(login_file(role_of(login.key)), json::print(login));
}

Result<net::ClientSettings> settings_for(const Login& login) {
  if (!login.url.starts_with("https://") && !login.url.starts_with("http://")) {
    return invalid("\"{}\" is not a URL; it starts with https:// or http://",
                   text::printable(login.url));
  }
  net::ClientSettings settings{.base_url = login.url.substr(0, login.url.find_last_not_of('/') + 1),
                               .authority = login.authority};
  if (const auto file = from_environment("SUBLET_CA_FILE"))
    settings.authority = TRY(read_input(*file));
  return settings;
}

Result<Api> connect(const Login& login, int attempts) {
  return Api(TRY(settings_for(login)), login.key, attempts);
}

Result<Api> connect(Role role, int attempts) { return connect(TRY(find_login(role)), attempts); }

std::function<Result<>(const Given&)> as(Role role,
                                         std::function<Result<>(Api&, const Given&)> body) {
  return [role, body = std::move(body)](const Given& given) -> Result<> {
    Api api = TRY(connect(role));
    return body(api, given);
  };
}

std::function<Result<>(const Given&)> as_anyone(std::function<Result<>(Api&, const Given&)> body) {
  return [body = std::move(body)](const Given& given) -> Result<> {
    const auto url = from_environment("SUBLET_URL");
    const Result<Login> login = find_login(Role::tenant);
    Api api = TRY(connect(login || !url ? TRY(login) : Login{*url}));
    return body(api, given);
  };
}

std::string path_to(std::string_view collection, std::string_view name, std::string_view more) {
  return fmt::format("{}/{}{}", collection, net::percent_encode(name), more);
}

Result<std::string> read_input(const std::string& path, size_t most) {
  const auto bytes = host::read_file(path == "-" ? "/dev/stdin" : path, most + 1);
  if (!bytes) return invalid("{}", bytes.error().detail);
  if (bytes->size() > most)
    return invalid("{} is over {}", path, describe_size(static_cast<int64_t>(most)));
  return text::from_saved_file(*bytes);
}

}  // namespace sublet::cli
