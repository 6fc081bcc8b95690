// Who belongs to which organisation, and in what role. With no organisation, these are the staff.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/identity/users.hpp"

namespace sublet::control::identity {

struct Member {
  static constexpr std::string_view kTable = "members";

  MemberId id;
  std::optional<OrgId> org;
  UserId user_id;
  protocol::Access access;
  Time created_at;
};
SUBLET_RECORD(Member, id, org, user_id, access, created_at)

// Where a permission is held.
struct Reach {
  bool is_empty() const { return projects && projects->empty(); }

  std::optional<std::vector<ProjectId>> projects;  // Unset means everywhere.
};
Reach reach_of(const protocol::Access& access, protocol::Permission permission);

// Who is making a change to the members of `org`.
struct Granter {
  std::optional<OrgId> org;
  bool may_make_owners = false;
};

Result<> check_role(const std::optional<OrgId>& org, protocol::Role role);
// The same access with each project named by its id, if the granter may give it.
Result<protocol::Access> checked_access(Tx& tx, const Granter& granter,
                                        const protocol::Access& access);

// Someone who is a member already keeps the access that they have.
Result<Member> add_member(Tx& tx, const std::optional<OrgId>& org, const UserId& user,
                          const protocol::Access& access);
Result<Member> member(Tx& tx, const std::optional<OrgId>& org, std::string_view id);
Result<std::optional<Member>> membership(Tx& tx, const std::optional<OrgId>& org,
                                         const UserId& user);
Result<std::vector<Member>> memberships(Tx& tx, const UserId& user);
Result<store::PageOf<Member>> members(Tx& tx, const std::optional<OrgId>& org,
                                      const store::PageRequest& page);
Result<std::vector<Member>> all_members(Tx& tx, const std::optional<OrgId>& org);
Result<protocol::Member> view_of(Tx& tx, const Member& member);

// Neither leaves an organisation without an owner, nor the staff without an admin.
Result<Member> set_access(Tx& tx, const Granter& granter, std::string_view id,
                          const protocol::Access& access);
Result<Member> remove_member(Tx& tx, const Granter& granter, std::string_view id);

}  // namespace sublet::control::identity
