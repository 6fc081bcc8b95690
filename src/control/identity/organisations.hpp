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

// What a caller may see: a whole organisation, or some of its projects.
struct Tenant {
  bool covers(const std::optional<ProjectId>& project) const;
  // The rows that it covers, in a table with `org` and a project's id in `column`.
  store::Where rows(std::string_view column = "project") const;

  OrgId org;
  std::optional<std::vector<ProjectId>> projects;
};

// An SQL condition that takes `org`. With none, it is true of the operator's own rows.
std::string_view owned_by(const std::optional<OrgId>& org);

Result<> check(const protocol::Quota& quota);
Result<> check_free_name(Tx& tx, const std::string& name);
// It starts with a project named "default".
Result<Organisation> create_organisation(Tx& tx, const protocol::NewOrganisation& request,
                                         protocol::Standing standing = protocol::Standing::active);
// By id or name.
Result<Organisation> organisation(Tx& tx, std::string_view reference);
Result<store::PageOf<Organisation>> organisations(Tx& tx, const protocol::OrganisationQuery& query,
                                                  const store::PageRequest& page);
// Locks the organisation, and saves what `change` makes of it.
Result<Organisation> change_organisation(Tx& tx, const OrgId& org,
                                         const std::function<Result<>(Organisation&)>& change);
// Fails unless it has been approved and is not suspended.
Result<> check_standing(const Organisation& organisation);
Result<Organisation> change_quota(Tx& tx, const OrgId& org, const protocol::QuotaChange& change);
// Guards everything that the organisation owns, its money included.
Result<> lock(Tx& tx, const OrgId& org);

Result<Project> create_project(Tx& tx, const OrgId& org, const protocol::NewProject& request);
// By id or name. With no reference: the caller's only project, or else "default".
Result<Project> project(Tx& tx, const Tenant& tenant, const std::optional<std::string>& reference);
Result<store::PageOf<Project>> projects(Tx& tx, const Tenant& tenant,
                                        const store::PageRequest& page);
Result<Project> set_quota(Tx& tx, Project project, const protocol::ProjectQuota& quota);

}  // namespace sublet::control::identity
