#include "control/accounts/single_sign_on.hpp"

#include "control/accounts/invitations.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::accounts {

using identity::User;

Result<User> user_for(Tx& tx, bool staff, const connectors::OidcPerson& person) {
  auto user = TRY(identity::user_by_oidc_subject(tx, staff, person.subject));
  const Result<std::string> email =
      user ? user->email : mail_address(person.verified_email.value_or(""));
  if (!email)
    return fail(ErrorKind::forbidden, "oidc_unverified_email",
                "the provider gave no verified mail address");
  if (!user) user = TRY(identity::user_by_email(tx, staff, *email));

  const bool belongs = user && !TRY(identity::memberships(tx, user->id)).empty();

  const auto invited = belongs ? std::vector<Invitation>() : TRY(invitations_to(tx, staff, *email));
  const bool open =
      !staff && (user || TRY(storefront::sign_up_policy(tx)).mode != protocol::SignUpMode::closed);
  if (!belongs && invited.empty() && !open)
    return fail(ErrorKind::forbidden, "oidc_no_account", "{} has not been invited", *email);

  if (!user)
    user = TRY(identity::create_user(
        tx, {.staff = staff,
             .email = *email,
             .name = check_label(person.name) ? person.name : email->substr(0, 200)}));
  // Any customer can invite any address, so joining an organisation takes the mailed link.
  if (staff && !invited.empty()) TRY(accept(tx, invited.front(), user->id));
  return identity::change_user(tx, user->id, [&](User& each) -> Result<> {
    const auto issuer_of = [](std::string_view subject) {
      return subject.substr(0, subject.find(' '));
    };
    if (each.oidc_subject && each.oidc_subject != person.subject &&
        issuer_of(*each.oidc_subject) == issuer_of(person.subject)) {
      return fail(ErrorKind::forbidden, "oidc_no_account",
                  "{} belongs to another of the provider's accounts", *email);
    }
    each.oidc_subject = person.subject;
    return {};
  });
}

}  // namespace sublet::control::accounts
