// Lambda's SSH keys, file systems, images and audit events. A file system is a shared volume.
#include "api/lambda/dialect.hpp"
#include "connectors/ssh.hpp"
#include "control/audit/log.hpp"
#include "control/catalog/images.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/lifecycle/desired.hpp"
#include "control/storage/volumes.hpp"

namespace sublet::api::lambda {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Permission;

const store::PageRequest kEverything{"", 1000};

wire::LambdaKey key_of(const protocol::SshKey& key) {
  return {key.id.text(), key.name, key.public_key};
}

Result<Content> add_key(Visit& visit, const wire::LambdaKey& request) {
  if (request.name.size() > 64) return invalid("name: use at most 64 characters");
  const auto made = request.public_key ? std::nullopt : std::optional(TRY(net::make_key()));
  const std::string line = made ? TRY(connectors::ssh::public_key_of(*made)) : *request.public_key;
  wire::LambdaKey key = key_of(TRY(visit.commit([&](Tx& tx) -> Result<protocol::SshKey> {
    const auto saved = TRY(identity::ssh_keys(tx, visit.caller.tenant(), kEverything)).rows;
    if (std::ranges::any_of(saved, [&](const protocol::SshKey& each) {
          return !each.lease && each.name == request.name;
        }))
      return invalid("name: you already have an SSH key with that name");
    protocol::SshKey added =
        TRY(identity::add_ssh_key(tx, visit.caller.tenant(), {line, request.name}));
    if (added.name != request.name)
      return invalid("public_key: you already have it, as {}", added.name);
    TRY(lifecycle::announce_access(tx, added.org));
    return added;
  })));
  key.private_key = made;
  return as_data(key);
}

Result<wire::FileSystem> file_system_of(Tx& tx, const Policy& policy,
                                        const storage::Volume& volume) {
  return wire::FileSystem{volume.id.text(),
                          volume.name,
                          "/lambda/nfs/" + volume.name,
                          volume.created_at,
                          {volume.org.text()},
                          !TRY(storage::users_of(tx, volume)).empty(),
                          region_of(policy, volume.region),
                          volume.used_bytes};
}

Result<Content> list_images(Call& call, const Policy& policy) {
  std::vector<wire::Image> all;
  const std::vector<std::string> regions = TRY(own_regions(call.tx));
  for (const protocol::MachineImage& image :
       TRY(catalog::images(call.tx, call.caller.org, kEverything)).rows) {
    if (!image.fetched_at || image.deprecated_at.value_or(Time::max()) <= call.tx.now()) continue;
    for (const std::string& region : regions)
      all.push_back({image.id.text(), image.created_at, *image.fetched_at, image.name,
                     image.description, image.family, format_time(*image.fetched_at).substr(0, 10),
                     "x86_64", region_of(policy, region)});
  }
  return as_data(all);
}

Result<Content> list_events(Call& call, const wire::LambdaAuditQuery& query) {
  const auto page =
      TRY(audit::entries(call.tx, call.caller.org, {.from = query.start, .to = query.end},
                         {query.page_token.value_or(""), 100}));
  wire::AuditEvents found{.page_token = page.next};
  for (const protocol::AuditEntry& entry : page.rows) {
    const std::string kind = entry.resource.substr(0, entry.resource.find('-'));
    if (query.resource_type && query.resource_type != "cloud." + kind) continue;
    found.events.push_back(
        {"cloud",
         kind,
         entry.action,
         "1",
         entry.id.text(),
         entry.at,
         entry.actor,
         {entry.resource},
         call.caller.org->text(),
         entry.actor_kind == protocol::ActorKind::key ? std::optional(entry.actor) : std::nullopt,
         {{"outcome", std::string(name_of(entry.outcome))}, {"detail", entry.detail}}});
  }
  return as_data(found, json::Writing::everything);
}

}  // namespace

void add_resource_routes(Routes& routes, const Service& service) {
  routes.add("GET", path("/ssh-keys"), {"lambdaListKeys", "List SSH keys", Permission::read_leases},
             [](Call& call, const Nothing&) -> Result<Content> {
               std::vector<wire::LambdaKey> all;
               for (const protocol::SshKey& key :
                    TRY(identity::ssh_keys(call.tx, call.tenant(), kEverything)).rows) {
                 if (!key.lease) all.push_back(key_of(key));
               }
               return as_data(all);
             });
  routes.add("POST", path("/ssh-keys"),
             {"lambdaAddKey", "Add or make an SSH key", Permission::run_leases},
             [](Visit& visit, const wire::LambdaKey& request) { return add_key(visit, request); });
  routes.add("DELETE", path("/ssh-keys/{id}"),
             {"lambdaRemoveKey", "Remove an SSH key", Permission::run_leases},
             [](Call& call, const Nothing&) -> Result<Content> {
               TRY(lifecycle::announce_access(
                   call.tx, TRY(identity::remove_ssh_key(call.tx, call.tenant(), call.id())).org));
               return as_data(Nothing());
             });
  routes.add("GET", path("/file-systems"),
             {"lambdaListFileSystems", "List file systems", Permission::read_leases},
             [&](Call& call, const Nothing&) -> Result<Content> {
               std::vector<wire::FileSystem> all;
               for (const storage::Volume& volume :
                    TRY(store::page<storage::Volume>(
                            call.tx, kEverything,
                            call.tenant().rows().add("state NOT IN ('wiping', 'wiped', 'lost')")))
                        .rows) {
                 if (!volume.is_block())
                   all.push_back(TRY(file_system_of(call.tx, service.policy, volume)));
               }
               return as_data(all);
             });
  routes.add("POST", path("/filesystems"),
             {"lambdaCreateFileSystem", "Create a file system", Permission::run_leases, 200,
              Trace::with_input},
             [&](Call& call, const wire::NewLambdaFileSystem& request) -> Result<Content> {
               const protocol::NewVolume wanted{
                   .name = request.name,
                   .size_bytes = service.policy.lambda.file_system_size.count,
                   .class_ = protocol::VolumeClass::shared,
                   .region = TRY(own_region(call.tx, service.policy, request.region))};
               return as_data(TRY(file_system_of(
                   call.tx, service.policy,
                   TRY(storage::create_volume(call.tx, service.policy, service.keys.sealer,
                                              call.tenant(), wanted)))));
             });
  routes.add("DELETE", path("/filesystems/{id}"),
             {"lambdaRemoveFileSystem", "Wipe a file system", Permission::run_leases},
             [&](Call& call, const Nothing&) -> Result<Content> {
               storage::Volume volume =
                   TRY(storage::lock_volume(call.tx, call.tenant(), call.id()));
               if (volume.is_block()) return not_found("{} is not a file system", volume.name);
               TRY(storage::remove_volume(call.tx, service.policy, volume));
               return as_data("deleted_ids", std::vector{volume.id});
             });
  routes.add("GET", path("/images"), {"lambdaListImages", "List images", Permission::read_leases},
             [&](Call& call, const Nothing&) { return list_images(call, service.policy); });
  routes.add(
      "GET", path("/audit-events"),
      {"lambdaListAuditEvents", "List audit events", Permission::administer},
      [](Call& call, const wire::LambdaAuditQuery& query) { return list_events(call, query); });
}

}  // namespace sublet::api::lambda
