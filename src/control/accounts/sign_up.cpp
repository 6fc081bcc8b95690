#include "control/accounts/sign_up.hpp"

#include "base/text.hpp"
#include "control/accounts/passwords.hpp"
#include "control/accounts/tokens.hpp"
#include "control/notifications/notices.hpp"
#include "control/notifications/outbox.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::accounts {
namespace {

using identity::User;
using protocol::SignUpMode;

Result<protocol::SignUpPolicy> open_policy(Tx& tx) {
  protocol::SignUpPolicy policy = TRY(storefront::sign_up_policy(tx));
  if (policy.mode != SignUpMode::closed) return policy;
  return fail(ErrorKind::forbidden, "sign_up_closed",
              "this cloud takes new customers only by invitation; ask the operator");
}

Result<> check_terms(Tx& tx, const Policy& policy, bool accepted) {
  if (accepted || !TRY(storefront::brand(tx, policy.billing)).terms) return {};
  return invalid("accept_terms: accept the terms to go on");
}

Result<OrgId> found(Tx& tx, const UserId& user, const std::string& name) {
  const protocol::SignUpPolicy policy = TRY(open_policy(tx));
  const User founder = TRY(identity::change_user(tx, user, [](User& each) -> Result<> {
    if (!std::exchange(each.founded_organisation, true)) return {};
    return fail(ErrorKind::conflict, "limit_reached",
                "you have already made an organisation; ask the operator for another");
  }));
  const bool waits = policy.mode == SignUpMode::approval;
  const protocol::Organisation org = TRY(identity::create_organisation(
      tx, {name, policy.quota}, waits ? protocol::Standing::pending : protocol::Standing::active));
  TRY(identity::add_member(tx, org.id, user, {protocol::Role::owner}));
  TRY(notifications::tell_staff(
      tx,
      {.type = protocol::NoticeType::organisation_signed_up,
       .org = org.id,
       .resource = org.id.text(),
       .title = fmt::format("{} {}", org.name, waits ? "is waiting for approval" : "has signed up"),
       .message = fmt::format("{} <{}> signed up as {}.", founder.name, founder.email, org.name),
       .path = "/customers/" + org.id.text(),
       .by_mail = waits}));
  return org.id;
}

}  // namespace

Result<PendingSignUp> prepare_sign_up(store::Database& database, const Policy& policy,
                                      const Client& client, const protocol::SignUp& request,
                                      std::string_view cookie) {
  PendingSignUp pending{.email = TRY(about("email", mail_address(request.email))),
                        .name = std::string(text::trim(request.name)),
                        .organisation = std::string(text::trim(request.organisation)),
                        .cookie_digest = crypto::sha256_hex(cookie)};
  TRY(about("name", check_label(pending.name)));
  TRY(check_new_password(request.password));
  TRY(database.write([&](Tx& tx) -> Result<> {
    TRY(open_policy(tx));
    TRY(about("organisation", identity::check_free_name(tx, pending.organisation)));
    TRY(check_terms(tx, policy, request.accept_terms));
    return throttle_mail(tx, client, pending.email);
  }));
  pending.password_hash = TRY(hash_new_password(request.password));
  return pending;
}

// Neither mail repeats anything that the stranger typed.
Result<> mail_sign_up_link(Tx& tx, const crypto::Sealer& sealer, const PendingSignUp& pending) {
  notifications::Letter letter{
      "You already have an account",
      {"Someone tried to sign up with this address, which already has an account.",
       "If it was you, sign in, or reset your password from there."},
      "Sign in",
      "/sign-in"};
  if (!TRY(identity::user_by_email(tx, false, pending.email))) {
    letter = {"Verify your mail address",
              {"Follow the link to finish signing up. It works once, for a day.",
               "If you did not sign up, do nothing."},
              "Verify my address",
              "/verify",
              false,
              sealer.seal(TRY(tokens::issue(tx, pending, 24h)), tx.random())};
  }
  TRY(notifications::queue_mail(tx, pending.email, letter));
  return {};
}

Result<User> complete_sign_up(Tx& tx, std::string_view token) {
  const PendingSignUp pending = TRY(tokens::spend<PendingSignUp>(tx, token));
  if (TRY(identity::user_by_email(tx, false, pending.email))) return dead_link();
  User user = TRY(identity::create_user(
      tx, {.email = pending.email, .name = pending.name, .password_hash = pending.password_hash}));
  // If the name has been taken meanwhile, the console asks for another.
  if (identity::check_free_name(tx, pending.organisation))
    TRY(found(tx, user.id, pending.organisation));
  return user;
}

Result<OrgId> found_organisation(Tx& tx, const Policy& policy, const UserId& user,
                                 const protocol::OwnOrganisation& request) {
  TRY(check_terms(tx, policy, request.accept_terms));
  return found(tx, user, request.name);
}

}  // namespace sublet::control::accounts
