// A tenant's own account: its quota, projects and SSH keys.

#include "api/service.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/lifecycle/desired.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::PageQuery;
using protocol::Permission;

void add_project_routes(Routes& routes) {
  routes.add("GET", "/v1/projects", {"listProjects", "List projects", Permission::read_account},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::Project>> {
               return present(TRY(identity::projects(call.tx, call.tenant(), TRY(page_of(query)))));
             });
  routes.add("POST", "/v1/projects",
             {"createProject", "Create a project", Permission::administer, 201, Trace::with_input},
             [](Call& call, const protocol::NewProject& request) {
               return identity::create_project(call.tx, call.tenant().org, request);
             });
  routes.add("PUT", "/v1/projects/{id}/quota",
             {"setProjectQuota", "Set a project's GPU quota", Permission::administer, 200,
              Trace::with_input},
             [](Call& call, const protocol::ProjectQuota& quota) -> Result<protocol::Project> {
               return identity::set_quota(
                   call.tx, TRY(identity::project(call.tx, call.tenant(), call.id())), quota);
             });
}

void add_ssh_key_routes(Routes& routes) {
  routes.add("GET", "/v1/ssh-keys", {"listSshKeys", "List SSH keys", Permission::read_leases},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::SshKey>> {
               return present(TRY(identity::ssh_keys(call.tx, call.tenant(), TRY(page_of(query)))));
             });
  routes.add("POST", "/v1/ssh-keys", {"addSshKey", "Save an SSH key", Permission::run_leases, 201},
             [](Call& call, const protocol::NewSshKey& request) -> Result<protocol::SshKey> {
               protocol::SshKey key = TRY(identity::add_ssh_key(call.tx, call.tenant(), request));
               TRY(lifecycle::announce_access(call.tx, key.org));
               call.visit.trail.detail = key.fingerprint;
               return key;
             });
  routes.add(
      "DELETE", "/v1/ssh-keys/{id}", {"removeSshKey", "Remove an SSH key", Permission::run_leases},
      [](Call& call, const Nothing&) -> Result<protocol::SshKey> {
        protocol::SshKey key = TRY(identity::remove_ssh_key(call.tx, call.tenant(), call.id()));
        TRY(lifecycle::announce_access(call.tx, key.org));
        call.visit.trail.detail = key.fingerprint;
        return key;
      });
}

}  // namespace

void add_account_routes(Routes& routes) {
  constexpr Permission kReader = Permission::read_account;

  routes.add("GET", "/v1/account",
             {"getAccount", "Show the organisation, and how much of its quota is in use", kReader},
             [](Call& call, const Nothing&) -> Result<protocol::Account> {
               const std::optional<identity::ApiKey>& key = call.caller.key;
               protocol::Account account{
                   TRY(identity::organisation(call.tx, call.caller.org->text())),
                   key ? key->project : std::nullopt,
                   key ? std::optional(key->expires_at) : std::nullopt};
               for (const leases::Lease& lease : TRY(leases::live_of(call.tx, *call.caller.org))) {
                 account.eighths_held += lease.wants_gpus() ? lease.eighths.count : 0;
                 account.leases_held +=
                     lease.state == protocol::LeaseState::releasing || lease.rank > 0 ? 0 : 1;
               }
               return account;
             });
  add_project_routes(routes);
  add_ssh_key_routes(routes);
}

}  // namespace sublet::api
