// An organisation's members, or the operator's staff, and invitations to become one.
#include "api/shared/signing_in.hpp"
#include "control/accounts/invitations.hpp"
#include "control/accounts/passwords.hpp"
#include "control/accounts/second_factor.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Member;
using protocol::MemberInvitation;
using protocol::Nothing;
using protocol::PageQuery;
using protocol::Permission;

identity::Granter granter_of(const Caller& caller) {
  return {caller.org, caller.access.role == protocol::Role::owner};
}

Result<protocol::Page<Member>> list_members(Tx& tx, const std::optional<OrgId>& org,
                                            const PageQuery& query) {
  return present(TRY(identity::members(tx, org, TRY(page_of(query)))),
                 [&](const identity::Member& member) { return identity::view_of(tx, member); });
}

Result<Member> remove_totp(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  const identity::Member member = TRY(identity::member(tx, org, id));
  TRY(accounts::remove_totp(tx, member.user_id));
  return identity::view_of(tx, member);
}

Result<protocol::Session> accept(const Service& service, Visit& visit,
                                 const protocol::Acceptance& acceptance) {
  const Caller& caller = visit.caller;
  const accounts::Invitation invitation = TRY(visit.database.read([&](Tx& tx) {
    return accounts::invitation_by_token(tx, caller.is_staff, acceptance.token);
  }));
  visit.trail.resource = invitation.id.text();
  if (!TRY(visit.database.read([&](Tx& tx) {
         return accounts::preview(tx, invitation);
       })).has_account) {
    TRY(about("name", check_label(text::trim(acceptance.name.value_or("")))));
    const std::string hash = TRY(accounts::hash_new_password(acceptance.password.value_or("")));
    return visit.commit([&](Tx& tx) -> Result<protocol::Session> {
      return sign_in(tx, service, visit,
                     TRY(accounts::accept_as_newcomer(tx, invitation, *acceptance.name, hash)));
    });
  }
  if (!caller.session || !caller.user || caller.user->email != invitation.email)
    return fail(ErrorKind::forbidden, "wrong_account", "sign in as {} to accept this",
                invitation.email);
  return visit.commit([&](Tx& tx) -> Result<protocol::Session> {
    TRY(accounts::accept(tx, invitation, caller.user->id));
    visit.trail.orgs = {*invitation.org};
    return accounts::view_of(
        tx, TRY(accounts::switch_organisation(tx, *caller.session, *invitation.org)));
  });
}

void add_invitation_routes(Routes& routes, const Service& service, const Requirement& admin) {
  routes.add("GET", routes.v1("/invitations"), {"listInvitations", "List open invitations", admin},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<MemberInvitation>> {
               return present(
                   TRY(accounts::invitations(call.tx, call.caller.org, TRY(page_of(query)))),
                   &accounts::Invitation::view);
             });
  routes.add(
      "POST", routes.v1("/invitations"),
      {"invite", "Invite someone by mail", admin, 201, Trace::with_input},
      [&](Call& call, const protocol::NewMemberInvitation& request) -> Result<MemberInvitation> {
        TRY(check_standing(call));
        Result<MemberInvitation> made = accounts::invite(
            call.tx, service.policy, service.keys.sealer, granter_of(call.caller), request);
        if (made && !call.caller.is_staff) made->link.reset();
        return made;
      });
  routes.add("DELETE", routes.v1("/invitations/{id}"),
             {"withdrawInvitation", "Withdraw an invitation", admin},
             [](Call& call, const Nothing&) -> Result<MemberInvitation> {
               return TRY(accounts::withdraw(call.tx, call.caller.org, call.id())).view();
             });
  routes.add(
      "POST", routes.v1("/invitations/preview"),
      {"previewInvitation", "Show what an invitation is to", Needs::nothing, 200, Trace::never},
      [](Visit& visit, const protocol::InvitationToken& given) {
        return visit.database.read([&](Tx& tx) -> Result<protocol::InvitationPreview> {
          return accounts::preview(
              tx, TRY(accounts::invitation_by_token(tx, visit.caller.is_staff, given.token)));
        });
      });
  routes.add("POST", routes.v1("/invitations/accept"),
             {"acceptInvitation", "Accept an invitation", Needs::anybody},
             [&](Visit& visit, const protocol::Acceptance& acceptance) {
               return accept(service, visit, acceptance);
             });
}

// Whoever may do these can enter a customer's account, so they are for admins.
void add_staff_routes(Routes& routes, const Service& service) {
  constexpr Permission kAdmin = Permission::administer_cloud;
  routes.add(
      "POST", "/operator/v1/members/{id}/remove-totp",
      {"removeStaffTotp", "Turn off a colleague's two-step sign-in", kAdmin},
      [](Call& call, const Nothing&) { return remove_totp(call.tx, std::nullopt, call.id()); });
  routes.add("GET", "/operator/v1/organisations/{org}/members",
             {"listTenantMembers", "List an organisation's members", Permission::read_cloud},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<Member>> {
               return list_members(call.tx, TRY(org_in(call)), query);
             });
  routes.add("POST", "/operator/v1/organisations/{org}/members/{id}/remove-totp",
             {"removeTenantTotp", "Turn off a member's two-step sign-in", kAdmin},
             [](Call& call, const Nothing&) -> Result<Member> {
               return remove_totp(call.tx, TRY(org_in(call)), call.id(1));
             });
  routes.add(
      "POST", "/operator/v1/organisations/{org}/invitations",
      {"inviteTenantMember", "Invite someone to an organisation", kAdmin, 201, Trace::with_input},
      [&](Call& call, const protocol::NewMemberInvitation& request) -> Result<MemberInvitation> {
        return accounts::invite(call.tx, service.policy, service.keys.sealer,
                                {TRY(org_in(call)), true}, request);
      });
}

}  // namespace

void add_member_routes(Routes& routes, const Service& service) {
  const Requirement admin = routes.either(Permission::administer, Permission::administer_cloud);
  routes.add("GET", routes.v1("/members"),
             {"listMembers", "List members",
              routes.either(Permission::read_account, Permission::read_cloud)},
             [](Call& call, const PageQuery& query) {
               return list_members(call.tx, call.caller.org, query);
             });
  routes.add("PUT", routes.v1("/members/{id}/access"),
             {"setAccess", "Set a member's roles", admin, 200, Trace::with_input},
             [](Call& call, const protocol::Access& access) -> Result<Member> {
               return identity::view_of(
                   call.tx,
                   TRY(identity::set_access(call.tx, granter_of(call.caller), call.id(), access)));
             });
  routes.add(
      "DELETE", routes.v1("/members/{id}"), {"removeMember", "Remove a member", admin},
      [](Call& call, const Nothing&) -> Result<Member> {
        Member removed = TRY(identity::view_of(
            call.tx, TRY(identity::remove_member(call.tx, granter_of(call.caller), call.id()))));
        call.visit.trail.detail = removed.email;
        return removed;
      });
  add_invitation_routes(routes, service, admin);
  if (routes.for_staff()) add_staff_routes(routes, service);
}

}  // namespace sublet::api
