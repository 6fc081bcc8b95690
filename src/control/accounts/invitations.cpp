#include "control/accounts/invitations.hpp"

#include "control/accounts/sessions.hpp"
#include "control/accounts/tokens.hpp"
#include "control/identity/throttles.hpp"
#include "control/notifications/outbox.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::accounts {
namespace {

using identity::owned_by;

constexpr identity::Throttle kInvitations{"invitations today", 50, 24h};

}  // namespace

Result<protocol::MemberInvitation> invite(Tx& tx, const Policy& policy,
                                          const crypto::Sealer& sealer,
                                          const identity::Granter& granter,
                                          const protocol::NewMemberInvitation& request) {
  const std::optional<OrgId>& org = granter.org;
  const std::string token = tx.random().token(40);
  Result<protocol::Access> access = identity::checked_access(tx, granter, request.access);
  if (!access && access.error().kind != ErrorKind::forbidden)
    access.error().detail.insert(0, "access.");
  const Invitation invitation{tx.new_id<InvitationId>(),
                              org,
                              TRY(about("email", mail_address(request.email))),
                              TRY(access),
                              crypto::sha256_hex(token),
                              tx.now() + 7 * 24h};
  const auto known = TRY(identity::user_by_email(tx, !org, invitation.email));
  if (known && TRY(identity::membership(tx, org, known->id))) {
    return fail(ErrorKind::conflict, "already_a_member", "email: {} is a member already",
                invitation.email);
  }
  if (org) TRY(kInvitations.take(tx, org->text()));
  TRY(tx.execute(fmt::format("DELETE FROM invitations WHERE {} AND email = ?", owned_by(org)), org,
                 invitation.email));
  TRY(tx.insert(invitation));

  const std::string cloud = TRY(storefront::brand(tx, policy.billing)).name;
  const std::string team =
      org ? fmt::format("the organisation \"{}\" on {}",
                        TRY(identity::organisation(tx, org->text())).name, cloud)
          : "the staff of " + cloud;
  const notifications::Letter letter{
      "You are invited to " + cloud,
      {fmt::format("You have been invited to join {}. The link works once, for a week.", team)},
      "Accept the invitation",
      "/invitation",
      !org,
      sealer.seal(token, tx.random())};
  TRY(notifications::queue_mail(tx, invitation.email, letter));
  protocol::MemberInvitation view = invitation.view();
  view.link = TRY(notifications::link_of(letter, policy.site, sealer));
  return view;
}

Result<store::PageOf<Invitation>> invitations(Tx& tx, const std::optional<OrgId>& org,
                                              const store::PageRequest& page) {
  return store::page<Invitation>(
      tx, page, store::Where().add(owned_by(org), org).add("expires_at > ?", tx.now()));
}

Result<Invitation> withdraw(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<Invitation>("WHERE id = ?", id));
  if (!found || found->org != org)
    return not_found("there is no invitation \"{}\"", text::printable(id));
  TRY(tx.execute("DELETE FROM invitations WHERE id = ?", id));
  return *std::move(found);
}

Result<Invitation> invitation_by_token(Tx& tx, bool staff, std::string_view token) {
  auto found = TRY(tx.find<Invitation>("WHERE digest = ? AND expires_at > ?",
                                       crypto::sha256_hex(text::trim(token)), tx.now()));
  if (!found || found->org.has_value() == staff) return dead_link();
  return *std::move(found);
}

Result<std::vector<Invitation>> invitations_to(Tx& tx, bool staff, std::string_view email) {
  return tx.all<Invitation>(
      fmt::format("WHERE email = ? AND expires_at > ? AND org IS {}", staff ? "NULL" : "NOT NULL"),
      email, tx.now());
}

Result<protocol::InvitationPreview> preview(Tx& tx, const Invitation& invitation) {
  protocol::InvitationPreview view{.email = invitation.email, .access = invitation.access};
  if (invitation.org)
    view.organisation = TRY(identity::organisation(tx, invitation.org->text())).name;
  // Former staff cannot sign in, so they start afresh.
  view.has_account = invitation.org && TRY(identity::user_by_email(tx, false, invitation.email));
  return view;
}

Result<> accept(Tx& tx, const Invitation& invitation, const UserId& user) {
  if (TRY(tx.execute("DELETE FROM invitations WHERE id = ?", invitation.id)) == 0)
    return dead_link();
  TRY(identity::add_member(tx, invitation.org, user, invitation.access));
  return {};
}

Result<identity::User> accept_as_newcomer(Tx& tx, const Invitation& invitation,
                                          const std::string& name,
                                          const std::string& password_hash) {
  identity::User user{.staff = !invitation.org,
                      .email = invitation.email,
                      .name = name,
                      .password_hash = password_hash};
  const auto former = TRY(identity::user_by_email(tx, user.staff, user.email));
  if (former && (!user.staff || !TRY(identity::memberships(tx, former->id)).empty()))
    return dead_link();
  if (former) {
    user.id = former->id;
    user.created_at = tx.now();
    TRY(sign_out_elsewhere(tx, user.id, std::nullopt));
    TRY(identity::change_user(tx, user.id, [&](identity::User& each) -> Result<> {
      each = user;
      return {};
    }));
  } else {
    user = TRY(identity::create_user(tx, user));
  }
  TRY(accept(tx, invitation, user.id));
  return user;
}

}  // namespace sublet::control::accounts
