#include "control/identity/organisations.hpp"

#include <algorithm>
#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

constexpr int64_t kMostProjects = 1000;

Result<> check_limit(std::string_view field, int64_t limit) {
  if (limit >= 0 && limit <= 1'000'000) return {};
  return invalid("{}: a quota is from 0 to 1000000", field);
}

}  // namespace

bool Tenant::covers(const std::optional<ProjectId>& project) const {
  return !projects || std::ranges::count(*projects, project) > 0;
}

store::Where Tenant::rows(std::string_view column) const {
  store::Where where;
  where.add("org = ?", org);
  // The list goes in as one JSON text. Ids have one length, so none is part of another.
  return where.given(fmt::format("CAST(? AS TEXT) LIKE '%' || {} || '%'", column), projects);
}

std::string_view owned_by(const std::optional<OrgId>& org) {
  return org ? "org = ?" : "org IS NULL AND CAST(? AS TEXT) IS NULL";
}

Result<> check(const protocol::Quota& quota) {
  TRY(check_limit("gpus", quota.gpus));
  if (quota.spend_per_hour && *quota.spend_per_hour < Money())
    return invalid("spend_per_hour: it must not be negative");
  return check_limit("leases", quota.leases);
}

Result<> check_free_name(Tx& tx, const std::string& name) {
  TRY(check_label(name));
  if (OrgId::parse(name)) return invalid("it must not look like an organisation's id");
  if (!TRY(tx.find<Organisation>("WHERE name = ?", name))) return {};
  return fail(ErrorKind::conflict, "name_taken", "there is already an organisation named \"{}\"",
              name);
}

Result<Organisation> create_organisation(Tx& tx, const protocol::NewOrganisation& request,
                                         protocol::Standing standing) {
  Organisation created{.id = tx.new_id<OrgId>(),
                       .name = std::string(text::trim(request.name)),
                       .quota = request.quota.value_or(protocol::Quota()),
                       .standing = standing,
                       .created_at = tx.now()};
  TRY(about("name", check_free_name(tx, created.name)));
  TRY(check(created.quota));
  TRY(tx.insert(created));
  TRY(create_project(tx, created.id, {.name = "default"}));
  return created;
}

Result<Organisation> organisation(Tx& tx, std::string_view reference) {
  auto found = TRY(tx.find<Organisation>("WHERE id = ? OR name = ?", reference, reference));
  if (!found) return not_found("there is no organisation \"{}\"", text::printable(reference));
  return *std::move(found);
}

Result<store::PageOf<Organisation>> organisations(Tx& tx, const protocol::OrganisationQuery& query,
                                                  const store::PageRequest& page) {
  return store::page<Organisation>(
      tx, page,
      store::Where().search("id", "name", query.search).given("standing = ?", query.standing));
}

Result<Organisation> change_organisation(Tx& tx, const OrgId& org,
                                         const std::function<Result<>(Organisation&)>& change) {
  TRY(lock(tx, org));
  Organisation changed = TRY(organisation(tx, org.text()));
  TRY(change(changed));
  TRY(tx.update(changed));
  return changed;
}

Result<> check_standing(const Organisation& organisation) {
  if (organisation.standing == protocol::Standing::active) return {};
  if (organisation.standing == protocol::Standing::pending) {
    return fail(ErrorKind::forbidden, "organisation_pending",
                "your organisation is waiting for the operator's approval");
  }
  return fail(ErrorKind::forbidden, "organisation_suspended",
              "your organisation is suspended ({}); its data is kept, and you can open a ticket",
              organisation.suspension_reason.value_or(""));
}

Result<Organisation> change_quota(Tx& tx, const OrgId& org, const protocol::QuotaChange& change) {
  if (change.no_spend_cap && change.spend_per_hour)
    return invalid("spend_per_hour: give it or `no_spend_cap`, not both");
  return change_organisation(tx, org, [&](Organisation& changed) {
    protocol::Quota& quota = changed.quota;
    quota.gpus = change.gpus.value_or(quota.gpus);
    quota.leases = change.leases.value_or(quota.leases);
    if (change.spend_per_hour || change.no_spend_cap) quota.spend_per_hour = change.spend_per_hour;
    return check(quota);
  });
}

Result<> lock(Tx& tx, const OrgId& org) { return tx.lock("organisations", org.text()); }

Result<Project> create_project(Tx& tx, const OrgId& org, const protocol::NewProject& request) {
  TRY(about("name", check_slug(request.name)));
  TRY(check_limit("gpu_quota", request.gpu_quota.value_or(0)));
  TRY(lock(tx, org));
  if (TRY(tx.find<Project>("WHERE org = ? AND (name = ? OR id = ?)", org, request.name,
                           request.name))) {
    return fail(ErrorKind::conflict, "name_taken", "name: you already have a project named \"{}\"",
                request.name);
  }
  if (TRY(tx.value<int64_t>("SELECT COUNT(*) FROM projects WHERE org = ?", org)) >= kMostProjects) {
    return fail(ErrorKind::conflict, "limit_reached", "an organisation has at most {} projects",
                kMostProjects);
  }
  Project created{tx.new_id<ProjectId>(), org, request.name, request.gpu_quota, tx.now()};
  TRY(tx.insert(created));
  return created;
}

Result<Project> project(Tx& tx, const Tenant& tenant, const std::optional<std::string>& reference) {
  const std::string wanted = reference.value_or(tenant.projects && tenant.projects->size() == 1
                                                    ? tenant.projects->front().text()
                                                    : "default");
  auto found =
      TRY(tx.find<Project>("WHERE org = ? AND (id = ? OR name = ?)", tenant.org, wanted, wanted));
  if (!found || !tenant.covers(found->id)) {
    return not_found("there is no project \"{}\"; `sublet projects ls` lists yours",
                     text::printable(wanted));
  }
  return *std::move(found);
}

Result<store::PageOf<Project>> projects(Tx& tx, const Tenant& tenant,
                                        const store::PageRequest& page) {
  return store::page<Project>(tx, page, tenant.rows("id"));
}

Result<Project> set_quota(Tx& tx, Project project, const protocol::ProjectQuota& quota) {
  TRY(check_limit("gpu_quota", quota.gpu_quota.value_or(0)));
  project.gpu_quota = quota.gpu_quota;
  TRY(tx.update(project));
  return project;
}

}  // namespace sublet::control::identity
