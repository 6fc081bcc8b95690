// Invitations to an organisation, or with none, to the staff.
#pragma once

#include "control/identity/members.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::accounts {

struct Invitation {
  static constexpr std::string_view kTable = "invitations";

  protocol::MemberInvitation view() const { return {id, email, access, expires_at}; }

  InvitationId id;
  std::optional<OrgId> org;
  std::string email;
  protocol::Access access;
  std::string digest;
  Time expires_at;
};
SUBLET_RECORD(Invitation, id, org, email, access, digest, expires_at)

// Mails it, in place of any earlier one. Whoever has the reply's link can make the account, so only
// staff may be shown it.
Result<protocol::MemberInvitation> invite(Tx& tx, const Policy& policy,
                                          const crypto::Sealer& sealer,
                                          const identity::Granter& granter,
                                          const protocol::NewMemberInvitation& request);
Result<store::PageOf<Invitation>> invitations(Tx& tx, const std::optional<OrgId>& org,
                                              const store::PageRequest& page);
Result<Invitation> withdraw(Tx& tx, const std::optional<OrgId>& org, std::string_view id);

Result<Invitation> invitation_by_token(Tx& tx, bool staff, std::string_view token);
Result<std::vector<Invitation>> invitations_to(Tx& tx, bool staff, std::string_view email);
Result<protocol::InvitationPreview> preview(Tx& tx, const Invitation& invitation);
Result<> accept(Tx& tx, const Invitation& invitation, const UserId& user);

Result<identity::User> accept_as_newcomer(Tx& tx, const Invitation& invitation,
                                          const std::string& name,
                                          const std::string& password_hash);

}  // namespace sublet::control::accounts
