#include "api/lookups.hpp"

namespace sublet::api {

using namespace control;

Result<OrgId> org_in(Call& call) { return TRY(identity::organisation(call.tx, call.id())).id; }

Result<leases::Lease> lease_in(Call& call) {
  if (!call.caller.is_staff) return leases::visible_to(call.tx, call.tenant(), call.id());
  const auto id = LeaseId::parse(call.id());
  auto found = id ? TRY(leases::find(call.tx, *id)) : std::nullopt;
  if (!found) return not_found("there is no lease with the id \"{}\"", text::printable(call.id()));
  return *std::move(found);
}

Result<std::optional<OrgId>> org_asked_for(Call& call,
                                           const std::optional<std::string>& reference) {
  if (!call.caller.is_staff || !reference) return call.caller.org;
  OrgId org = TRY(about("org", identity::organisation(call.tx, *reference))).id;
  call.visit.trail.orgs.insert(org);
  return org;
}

Result<std::optional<identity::Tenant>> scope_asked_for(
    Call& call, const std::optional<std::string>& reference) {
  const std::optional<OrgId> org = TRY(org_asked_for(call, reference));
  if (!org) return std::nullopt;
  return identity::Tenant{*org, call.caller.reach.projects};
}

Result<> check_standing(Call& call) {
  if (call.caller.is_staff) return {};
  return identity::check_standing(TRY(identity::organisation(call.tx, call.caller.org->text())));
}

Result<identity::Tenant> tenant_in(Call& call) {
  return call.caller.is_staff ? identity::Tenant{TRY(org_in(call))} : call.tenant();
}

tickets::Author author_of(const Caller& caller) {
  if (caller.user) return {caller.user->name, caller.is_staff, true};
  return {caller.is_staff ? "Support (automated)" : "API key " + caller.key->name, caller.is_staff};
}

}  // namespace sublet::api
