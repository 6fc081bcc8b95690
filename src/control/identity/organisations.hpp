// Organisations, their projects and their quotas.
#pragma once

#include "protocol/identity.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Organisation> =
    "organisations";
template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Project> = "projects";

namespace sublet::control::identity {

using protocol::Organisation;
using protocol::Project;

// What a tenant's key may see: a whole organisation, or one of its projects.
struct Tenant {
  bool covers(const std::optional<ProjectId>& other) const { return !project || project == other; }

  OrgId org;
  std::optional<ProjectId> project;
};

// An SQL condition for rows that a tenant may see. It takes `org`, then `project` twice.
constexpr std::string_view kVisibleToTenant =
    "org = ? AND (CAST(? AS TEXT) IS NULL OR project = ?)";

// It starts with a project named "default".
Result<Organisation> create_organisation(Tx& tx, const protocol::NewOrganisation& request);
// By id or name.
Result<Organisation> organisation(Tx& tx, std::string_view reference);
Result<store::PageOf<Organisation>> organisations(Tx& tx, const store::PageRequest& page);
Result<Organisation> change_quota(Tx& tx, const OrgId& org, const protocol::QuotaChange& change);
// Guards everything that the organisation owns, its money included.
Result<> lock(Tx& tx, const OrgId& org);

Result<Project> create_project(Tx& tx, const OrgId& org, const protocol::NewProject& request);
// By id or name. With no reference: the key's own project, or else "default".
Result<Project> project(Tx& tx, const Tenant& tenant, const std::optional<std::string>& reference);
Result<store::PageOf<Project>> projects(Tx& tx, const Tenant& tenant,
                                        const store::PageRequest& page);
Result<Project> set_quota(Tx& tx, Project project, const protocol::ProjectQuota& quota);

}  // namespace sublet::control::identity
