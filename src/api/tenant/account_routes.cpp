// A tenant's own account: projects, API keys and SSH keys.
#include "api/key_routes.hpp"
#include "api/service.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/lifecycle/desired.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::PageQuery;

void add_project_routes(Routes& routes) {
  routes.add("GET", "/v1/projects", {"listProjects", "List projects", Needs::tenant_key},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::Project>> {
               return present(TRY(identity::projects(call.tx, call.tenant(), TRY(page_of(query)))));
             });
  routes.add("POST", "/v1/projects",
             {"createProject", "Create a project", Needs::organisation_key, 201},
             [](Call& call, const protocol::NewProject& request) {
               return identity::create_project(call.tx, call.tenant().org, request);
             });
  routes.add("PUT", "/v1/projects/{id}/quota",
             {"setProjectQuota", "Set a project's GPU quota", Needs::organisation_key},
             [](Call& call, const protocol::ProjectQuota& quota) -> Result<protocol::Project> {
               return identity::set_quota(
                   call.tx, TRY(identity::project(call.tx, call.tenant(), call.id())), quota);
             });
}

void add_ssh_key_routes(Routes& routes) {
  routes.add("GET", "/v1/ssh-keys", {"listSshKeys", "List SSH keys", Needs::tenant_key},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::SshKey>> {
               return present(TRY(identity::ssh_keys(call.tx, call.tenant(), TRY(page_of(query)))));
             });
  routes.add("POST", "/v1/ssh-keys",
             {"addSshKey", "Save an SSH key; it also opens running pods", Needs::tenant_key, 201},
             [](Call& call, const protocol::NewSshKey& request) -> Result<protocol::SshKey> {
               protocol::SshKey key = TRY(identity::add_ssh_key(call.tx, call.tenant(), request));
               TRY(lifecycle::announce_keys(call.tx, key.org));
               return key;
             });
  routes.add("DELETE", "/v1/ssh-keys/{id}",
             {"removeSshKey", "Remove an SSH key, from running pods too", Needs::tenant_key},
             [](Call& call, const Nothing&) -> Result<protocol::SshKey> {
               protocol::SshKey key =
                   TRY(identity::remove_ssh_key(call.tx, call.tenant(), call.id()));
               TRY(lifecycle::announce_keys(call.tx, key.org));
               return key;
             });
}

}  // namespace

void add_account_routes(Routes& routes) {
  routes.add("GET", "/v1/account", {"getAccount", "Show whose key this is", Needs::tenant_key},
             [](Call& call, const Nothing&) -> Result<protocol::Account> {
               const identity::ApiKey& key = *call.caller.key;
               return protocol::Account{TRY(identity::organisation(call.tx, key.org->text())),
                                        key.project, key.expires_at};
             });
  add_project_routes(routes);
  add_ssh_key_routes(routes);
  routes.add("GET", "/v1/api-keys", {"listApiKeys", "List API keys", Needs::organisation_key},
             kListOwnKeys);
  routes.add("POST", "/v1/api-keys",
             {"createApiKey", "Create an API key", Needs::organisation_key, 201}, kCreateOwnKey);
  routes.add("DELETE", "/v1/api-keys/{id}",
             {"revokeApiKey", "Revoke an API key", Needs::organisation_key}, kRevokeOwnKey);
}

}  // namespace sublet::api
