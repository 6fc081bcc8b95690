#include "control/identity/organisations.hpp"

#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

constexpr int64_t kMostProjects = 1000;

Result<> check_limit(std::string_view field, int64_t limit) {
  if (limit >= 0 && limit <= 1'000'000) return {};
  return invalid("{}: a quota is from 0 to 1000000", field);
}

Result<> check(const protocol::Quota& quota) {
  TRY(check_limit("gpus", quota.gpus));
  return check_limit("leases", quota.leases);
}

}  // namespace

Result<Organisation> create_organisation(Tx& tx, const protocol::NewOrganisation& request) {
  Organisation created{.id = tx.new_id<OrgId>(),
                       .name = std::string(text::trim(request.name)),
                       .quota = request.quota.value_or(protocol::Quota()),
                       .created_at = tx.now()};
  TRY(about("name", check_label(created.name)));
  TRY(check(created.quota));
  if (TRY(tx.find<Organisation>("WHERE name = ? OR id = ?", created.name, created.name))) {
    return fail(ErrorKind::conflict, "name_taken", "there is already an organisation named \"{}\"",
                created.name);
  }
  TRY(tx.insert(created));
  TRY(create_project(tx, created.id, {.name = "default"}));
  return created;
}

Result<Organisation> organisation(Tx& tx, std::string_view reference) {
  auto found = TRY(tx.find<Organisation>("WHERE id = ? OR name = ?", reference, reference));
  if (!found) return not_found("there is no organisation \"{}\"", text::printable(reference));
  return *std::move(found);
}

Result<store::PageOf<Organisation>> organisations(Tx& tx, const store::PageRequest& page) {
  return store::page<Organisation>(tx, page, "1 = 1");
}

Result<Organisation> change_quota(Tx& tx, const OrgId& org, const protocol::QuotaChange& change) {
  TRY(lock(tx, org));
  Organisation changed = TRY(organisation(tx, org.text()));
  changed.quota = {change.gpus.value_or(changed.quota.gpus),
                   change.leases.value_or(changed.quota.leases)};
  TRY(check(changed.quota));
  TRY(tx.update(changed));
  return changed;
}

Result<> lock(Tx& tx, const OrgId& org) { return tx.lock("organisations", org.text()); }

Result<Project> create_project(Tx& tx, const OrgId& org, const protocol::NewProject& request) {
  TRY(about("name", check_slug(request.name)));
  TRY(check_limit("gpu_quota", request.gpu_quota.value_or(0)));
  TRY(lock(tx, org));
  if (TRY(tx.find<Project>("WHERE org = ? AND (name = ? OR id = ?)", org, request.name,
                           request.name))) {
    return fail(ErrorKind::conflict, "name_taken", "you already have a project named \"{}\"",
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
  const std::string wanted =
      reference.value_or(tenant.project ? tenant.project->text() : "default");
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
  return store::page<Project>(tx, page, "org = ? AND id = COALESCE(?, id)", tenant.org,
                              tenant.project);
}

Result<Project> set_quota(Tx& tx, Project project, const protocol::ProjectQuota& quota) {
  TRY(check_limit("gpu_quota", quota.gpu_quota.value_or(0)));
  project.gpu_quota = quota.gpu_quota;
  TRY(tx.update(project));
  return project;
}

}  // namespace sublet::control::identity
