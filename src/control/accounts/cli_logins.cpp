#include "control/accounts/cli_logins.hpp"

#include <algorithm>
#include "control/accounts/tokens.hpp"
#include "control/identity/api_keys.hpp"
#include "control/identity/throttles.hpp"

namespace sublet::control::accounts {
namespace {

constexpr identity::Throttle kLogins{"logins from your address", 60, 1h};

struct Pending {
  static constexpr std::string_view kPurpose = "cli-login";

  bool staff = false;
  protocol::CliLoginRequest request;
  std::string secret_digest;
  std::optional<identity::Member> approved_by;
  Time expires_at;
  std::optional<SessionId> session;
};
SUBLET_RECORD(Pending, staff, request, secret_digest, approved_by, expires_at, session)

std::string bare_code(std::string_view code) {
  std::string digits = text::lower(code);
  std::erase_if(digits, [](char c) { return c == '-' || c == ' '; });
  return digits;
}

Result<> save(Tx& tx, std::string_view code, const Pending& pending) {
  return tokens::put(tx, Pending::kPurpose, bare_code(code), json::print(pending),
                     pending.expires_at);
}

std::unexpected<Error> unknown() {
  return fail(ErrorKind::invalid, "dead_link",
              "code: it is wrong, used or expired; run `sublet login` again");
}

Result<Pending> find(Tx& tx, bool staff, std::string_view code) {
  Result<Pending> pending = tokens::peek<Pending>(tx, bare_code(code));
  if (pending ? pending->staff != staff : pending.error().code == "dead_link") return unknown();
  return pending;
}

}  // namespace

Result<protocol::CliLogin> begin_cli_login(Tx& tx, const Site& site, const Client& client,
                                           bool staff, const protocol::NewCliLogin& request) {
  TRY(about("machine", check_label(request.machine)));
  TRY(kLogins.take(tx, client.network));
  std::string code = tx.random().token(4) + "-" + tx.random().token(4);
  std::ranges::transform(code, code.begin(),
                         [](char c) { return static_cast<char>(std::toupper(c)); });
  const std::string secret = code + "." + tx.random().token(40);
  const Pending pending{staff,
                        {text::printable(request.machine, 100), client.address},
                        crypto::sha256_hex(secret),
                        std::nullopt,
                        tx.now() + 10min};
  TRY(save(tx, code, pending));
  return protocol::CliLogin{secret, code,
                            fmt::format("{}/cli-login?code={}", site.url_for(staff), code),
                            pending.expires_at};
}

Result<protocol::CliLoginRequest> cli_login_request(Tx& tx, bool staff, std::string_view code) {
  const Pending pending = TRY(find(tx, staff, code));
  if (pending.approved_by) return unknown();
  return pending.request;
}

Result<protocol::CliLoginRequest> approve_cli_login(Tx& tx, bool staff, std::string_view code,
                                                    const Session& approver) {
  TRY(cli_login_request(tx, staff, code));
  Pending pending = TRY(tokens::spend<Pending>(tx, bare_code(code)));
  pending.approved_by = TRY(identity::membership(tx, approver.org, approver.user_id));
  if (!pending.approved_by)
    return fail(ErrorKind::conflict, "wrong_state", "join or make an organisation first");
  pending.session = approver.id;
  TRY(save(tx, code, pending));
  return pending.request;
}

Result<std::optional<protocol::ApiKey>> collect_cli_key(Tx& tx, bool staff,
                                                        std::string_view secret) {
  const std::string_view code = secret.substr(0, secret.find('.'));
  const Pending pending = TRY(find(tx, staff, code));
  if (pending.secret_digest != crypto::sha256_hex(secret)) return unknown();
  if (!pending.approved_by) return std::nullopt;
  if (!TRY(session_by_id(tx, pending.session->text()))) return unknown();
  TRY(tokens::spend<Pending>(tx, bare_code(code)));
  return TRY(identity::create_personal_key(tx, *pending.approved_by,
                                           "sublet login on " + pending.request.machine));
}

}  // namespace sublet::control::accounts
