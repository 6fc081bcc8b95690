#include "control/identity/members.hpp"

#include <algorithm>
#include "base/text.hpp"
#include "control/identity/api_keys.hpp"

namespace sublet::control::identity {
namespace {

using protocol::Access;
using protocol::Role;

constexpr size_t kMostMembers = 1000;

std::unexpected<Error> owners_only() {
  return fail(ErrorKind::forbidden, "not_permitted",
              "only an owner can make, change or remove an owner");
}

Result<> lock_members(Tx& tx, const std::optional<OrgId>& org) {
  if (org) return lock(tx, *org);
  for (const Member& each : TRY(all_members(tx, org))) TRY(tx.lock(Member::kTable, each.id.text()));
  return {};
}

// The locked member, if they can be left with that role.
Result<Member> member_to_change(Tx& tx, const Granter& granter, std::string_view id,
                                std::optional<Role> role) {
  TRY(lock_members(tx, granter.org));
  Member found = TRY(member(tx, granter.org, id));
  if (found.access.role == Role::owner && !granter.may_make_owners) return owners_only();
  const Role top = granter.org ? Role::owner : Role::admin;
  const auto is_top = [&](const Member& each) { return each.access.role == top; };
  if (is_top(found) && role != top &&
      std::ranges::count_if(TRY(all_members(tx, granter.org)), is_top) == 1) {
    return fail(ErrorKind::conflict, "last_owner",
                "this is the only {}; make someone else one first", name_of(top));
  }
  return found;
}

}  // namespace

Reach reach_of(const Access& access, protocol::Permission permission) {
  if (access.role && grants(*access.role, permission)) return {};
  Reach reach{std::vector<ProjectId>()};
  for (const auto& [project, role] : access.projects) {
    if (applies_to_projects(permission) && grants(role, permission))
      reach.projects->push_back(*ProjectId::parse(project));
  }
  return reach;
}

Result<> check_role(const std::optional<OrgId>& org, Role role) {
  if (role == Role::admin || org.has_value() == (role < Role::support)) return {};
  return invalid("use {}",
                 org ? "owner, admin, member, billing or viewer" : "admin, support or finance");
}

Result<Access> checked_access(Tx& tx, const Granter& granter, const Access& access) {
  if (!access.role && access.projects.empty())
    return invalid("role: give one{}", granter.org ? ", or a role in a project" : "");
  if (access.role) TRY(about("role", check_role(granter.org, *access.role)));
  if (access.role == Role::owner && !granter.may_make_owners) return owners_only();
  Access checked{access.role};
  for (const auto& [reference, role] : access.projects) {
    if (!granter.org) return invalid("projects: staff have none");
    if (role != Role::member && role != Role::viewer)
      return invalid("projects: a role in one is member or viewer");
    checked.projects[TRY(about("projects", project(tx, {*granter.org}, reference))).id.text()] =
        role;
  }
  return checked;
}

Result<Member> add_member(Tx& tx, const std::optional<OrgId>& org, const UserId& user,
                          const Access& access) {
  TRY(lock_members(tx, org));
  if (auto known = TRY(membership(tx, org, user))) return *std::move(known);
  if (TRY(all_members(tx, org)).size() >= kMostMembers) {
    return fail(ErrorKind::conflict, "limit_reached", "there are already {} members", kMostMembers);
  }
  Member added{tx.new_id<MemberId>(), org, user, access, tx.now()};
  TRY(tx.insert(added));
  return added;
}

Result<Member> member(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<Member>("WHERE id = ?", id));
  if (!found || found->org != org)
    return not_found("there is no member \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<std::optional<Member>> membership(Tx& tx, const std::optional<OrgId>& org,
                                         const UserId& user) {
  return tx.find<Member>(fmt::format("WHERE user_id = ? AND {}", owned_by(org)), user, org);
}

Result<std::vector<Member>> memberships(Tx& tx, const UserId& user) {
  return tx.all<Member>("WHERE user_id = ? ORDER BY id", user);
}

Result<store::PageOf<Member>> members(Tx& tx, const std::optional<OrgId>& org,
                                      const store::PageRequest& page) {
  return store::page<Member>(tx, page, owned_by(org), org);
}

Result<std::vector<Member>> all_members(Tx& tx, const std::optional<OrgId>& org) {
  return tx.all<Member>(fmt::format("WHERE {} ORDER BY id", owned_by(org)), org);
}

Result<protocol::Member> view_of(Tx& tx, const Member& member) {
  const User person = TRY(user(tx, member.user_id));
  return protocol::Member{member.id,     person.id,         person.email,     person.name,
                          member.access, person.has_totp(), member.created_at};
}

Result<Member> set_access(Tx& tx, const Granter& granter, std::string_view id,
                          const Access& access) {
  TRY(member(tx, granter.org, id));
  const Access checked = TRY(checked_access(tx, granter, access));
  Member changed = TRY(member_to_change(tx, granter, id, access.role));
  changed.access = checked;
  TRY(tx.update(changed));
  return changed;
}

Result<Member> remove_member(Tx& tx, const Granter& granter, std::string_view id) {
  Member removed = TRY(member_to_change(tx, granter, id, std::nullopt));
  TRY(tx.execute("DELETE FROM members WHERE id = ?", id));
  TRY(revoke_personal_keys(tx, removed.org, removed.user_id));
  return removed;
}

}  // namespace sublet::control::identity
