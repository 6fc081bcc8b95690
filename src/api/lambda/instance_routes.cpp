// Lambda's instances are leases of VMs and servers, and its types are their offers at each size.
#include "api/lambda/dialect.hpp"
#include "base/text.hpp"
#include "control/capacity/rooms.hpp"
#include "control/catalog/images.hpp"
#include "control/contracts/accounts.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/leases/pricing.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/orders/admission.hpp"
#include "control/orders/offer_view.hpp"
#include "control/products/machine.hpp"
#include "control/storage/volume.hpp"

namespace sublet::api::lambda {
namespace {

using namespace control;
using protocol::LeaseState;
using protocol::Permission;

constexpr const char* kNameLabel = "lambda:name";
constexpr const char* kKeysLabel = "lambda:ssh-keys";
constexpr int kMostAtOnce = 16;

std::string type_name(std::string offer, int64_t gpus) {
  std::ranges::replace(offer, '-', '_');
  return fmt::format("gpu_{}x_{}", gpus, offer);
}

wire::InstanceType type_of(const std::string& offer, const std::string& model, int64_t gpus,
                           Money hourly, const protocol::Resources& has) {
  return {type_name(offer, gpus),
          fmt::format("{}x {}", gpus, model),
          model,
          text::to_integer(hourly.scaled(100, 1).rounded(0).text(0)).value_or(0),
          {std::max<int64_t>(has.cpu_millis / 1000, 1), has.memory_bytes / kGiB,
           has.disk_bytes / kGiB, gpus}};
}

struct Type {
  protocol::Offer offer;
  wire::TypeOnSale theirs;
};

// Those that are sold out are listed too, with no regions.
Result<std::map<std::string, Type>> types_for(Call& call, const Policy& policy) {
  std::map<std::string, Type> types;
  std::map<std::string, std::vector<capacity::Stock>> regions;
  for (capacity::Stock& stock : TRY(capacity::sample_fleet(call.tx)))
    regions[stock.node.region].push_back(std::move(stock));
  const protocol::Contract contract = TRY(contracts::account(call.tx, *call.caller.org)).contract;
  for (const catalog::Offer& offer :
       TRY(catalog::offers_on_sale(call.tx, call.caller.org, {"", 1000})).rows) {
    if (offer.product == protocol::Product::pod || offer.terms_only) continue;
    const protocol::PriceVersion priced = TRY(catalog::prices_at(call.tx, offer.id, call.tx.now()));
    for (const auto& [region, fleet] : regions) {
      protocol::Offer view = orders::view_of(policy, offer, priced, fleet);
      orders::take_off(offer.discount_under(contract), view);
      const protocol::Resources each = view.per_gpu.value_or(protocol::Resources());
      for (const int64_t gpus : view.gpu_counts) {
        const wire::InstanceType type =
            type_of(offer.id, offer.gpu_model, gpus, view.price_per_gpu_hour.scaled(gpus, 1),
                    {each.cpu_millis * gpus, each.memory_bytes * gpus, each.disk_bytes * gpus});
        auto& known = types.try_emplace(type.name, view, wire::TypeOnSale{type}).first->second;
        if (gpus <= view.largest_available)
          known.theirs.regions_with_capacity_available.push_back(region_of(policy, region));
      }
    }
  }
  return types;
}

std::string status_of(const protocol::Lease& lease) {
  if (lease.state < LeaseState::active) return "booting";
  if (lease.state == LeaseState::active) return "active";
  if (lease.state == LeaseState::impaired && lease.failure && lease.failure->code == "requested")
    return "booting";
  if (lease.state < LeaseState::releasing) return "unhealthy";
  return lease.state == LeaseState::releasing ? "terminating" : "terminated";
}

wire::Actions actions_of(const protocol::Lease& lease) {
  const wire::Action never{false, "not-offered", "This cloud does not offer it."};
  const wire::Action ending{false, "vm-is-terminating", "It is terminating."};
  const bool is_ending = lease.state >= LeaseState::releasing;
  const wire::Action restart =
      is_delivered(lease.state) ? wire::Action{true}
      : is_ending               ? ending
                                : wire::Action{false, "vm-has-not-launched", "It is not running."};
  return {never, never, restart, never, is_ending ? ending : wire::Action{true}};
}

Result<wire::Instance> instance_of(Call& call, const Policy& policy, const leases::Lease& stored) {
  protocol::Lease lease = TRY(lifecycle::view_of(call.tx, policy, stored));
  wire::Instance instance{
      .id = lease.id.text(),
      .name = lease.labels.contains(kNameLabel) ? lease.labels[kNameLabel] : lease.name,
      .status = status_of(lease),
      .ssh_key_names = json::parse<std::vector<std::string>>(lease.labels[kKeysLabel])
                           .value_or(std::vector<std::string>()),
      .region = region_of(policy, lease.topology ? lease.topology->location.region
                                                 : stored.needs.region.value_or("default")),
      .instance_type = type_of(lease.offer, stored.terms.gpu_model, lease.gpu_count.whole(),
                               lease.price_per_hour, lease.resources),
      .hostname = lease.machine->hostname,
      .actions = actions_of(lease)};
  if (lease.ssh) {
    instance.ip =
        lease.fittings.public_address ? lease.fittings.public_address->text() : lease.ssh->host;
    instance.private_ip =
        (lease.fittings.port ? lease.fittings.port->address : *lease.private_ip).text();
  }
  for (const protocol::Mount& mount : lease.fittings.volumes) {
    instance.file_system_names.push_back(mount.name);
    instance.file_system_mounts.push_back({mount.path, mount.volume.text()});
  }
  for (const auto& [key, value] : lease.labels) {
    if (!key.starts_with("lambda:")) instance.tags.push_back({key, value});
  }
  for (const std::string& name : lease.fittings.security_groups) {
    const auto ids =
        TRY(call.tx.select<std::string>("SELECT id FROM security_groups WHERE org = ? AND name = ? "
                                        "AND name NOT LIKE 'lambda-global%'",
                                        lease.org, name));
    if (!ids.empty()) instance.firewall_rulesets.push_back({ids.front()});
  }
  return instance;
}

Result<leases::Lease> machine_named(Call& call, const std::string& id) {
  leases::Lease lease = TRY(leases::visible_to(call.tx, call.tenant(), id));
  if (!lease.pod.machine) return not_found("there is no instance \"{}\"", text::printable(id));
  return lease;
}

Result<std::string> keys_named(Call& call, std::span<const std::string> names) {
  if (names.empty()) return invalid("ssh_key_names: name at least one");
  const auto saved = TRY(identity::ssh_keys(call.tx, call.tenant(), {"", 1000})).rows;
  std::string lines;
  for (const std::string& name : names) {
    const auto key = std::ranges::find_if(
        saved, [&](const protocol::SshKey& each) { return !each.lease && each.name == name; });
    if (key == saved.end()) return not_found("there is no SSH key \"{}\"", text::printable(name));
    lines += key->public_key + "\n";
  }
  return lines;
}

Result<> add_file_systems(Call& call, const wire::LambdaLaunch& launch,
                          protocol::LeaseOrder& order) {
  std::vector<wire::LambdaMount> mounts =
      launch.file_system_mounts.value_or(std::vector<wire::LambdaMount>());
  for (const std::string& name : launch.file_system_names.value_or(std::vector<std::string>()))
    mounts.push_back({"/lambda/nfs/" + name, name});
  for (const wire::LambdaMount& mount : mounts) {
    const storage::Volume volume =
        TRY(storage::volume(call.tx, call.tenant(), mount.file_system_id));
    if (volume.region != order.region)
      return fail(ErrorKind::invalid, "wrong_region", "the file system {} is in another region",
                  volume.name);
    if (std::ranges::count(order.volumes, volume.id.text(), &protocol::MountRequest::volume) == 0)
      order.volumes.push_back({volume.id.text(), mount.mount_point});
  }
  return {};
}

// Clients expect port 22 of an address of its own, which a server has anyway.
Result<protocol::LeaseOrder> order_for(Call& call, const Policy& policy,
                                       const wire::LambdaLaunch& launch) {
  const auto types = TRY(types_for(call, policy));
  const auto type = types.find(launch.instance_type_name);
  if (type == types.end())
    return not_found("there is no instance type \"{}\"",
                     text::printable(launch.instance_type_name));
  const wire::LambdaReference image =
      launch.image.value_or(wire::LambdaReference{.family = policy.lambda.image});
  protocol::LeaseOrder order{.offer = type->second.offer.id,
                             .gpus = Eighths::gpus(type->second.theirs.instance_type.specs.gpus),
                             .image = image.id ? image.id : image.family,
                             .ssh_public_key = TRY(keys_named(call, launch.ssh_key_names)),
                             .region = TRY(own_region(call.tx, policy, launch.region_name)),
                             .user_data = launch.user_data,
                             .hostname = launch.hostname,
                             .labels = {{kKeysLabel, json::print(launch.ssh_key_names)}},
                             .without_saved_keys = true};
  if (launch.name && launch.name->size() > 64) return invalid("name: use at most 64 characters");
  if (launch.name) order.labels[kNameLabel] = *launch.name;
  for (const wire::LambdaTag& tag : launch.tags.value_or(std::vector<wire::LambdaTag>()))
    order.labels.emplace(tag.key, tag.value);
  for (const wire::LambdaReference& ruleset :
       launch.firewall_rulesets.value_or(std::vector<wire::LambdaReference>()))
    order.security_groups.push_back(ruleset.id.value_or(""));
  order.public_address = type->second.offer.product == protocol::Product::vm;
  if (order.public_address) order.security_groups.push_back(TRY(global_group(call, true)).name);
  TRY(add_file_systems(call, launch, order));
  return order;
}

// A handler that makes one change to each instance that is named, or to none.
template <class Change>
auto operation(const Service& service, const char* key, Change change) {
  return
      [&service, key, change](Call& call, const wire::LambdaInstances& named) -> Result<Content> {
        std::vector<wire::Instance> changed;
        for (const std::string& id : named.instance_ids) {
          leases::Lease lease = TRY(leases::lock(call.tx, TRY(machine_named(call, id))));
          TRY(change(call.tx, lease));
          changed.push_back(TRY(instance_of(call, service.policy, lease)));
        }
        return as_data(key, changed);
      };
}

}  // namespace

void add_instance_routes(Routes& routes, const Service& service) {
  routes.add("GET", path("/instance-types"),
             {"lambdaListTypes", "List instance types", Permission::read_leases},
             [&](Call& call, const protocol::Nothing&) -> Result<Content> {
               std::map<std::string, wire::TypeOnSale> all;
               for (auto& [name, type] : TRY(types_for(call, service.policy)))
                 all[name] = std::move(type.theirs);
               return as_data(all);
             });
  routes.add("GET", path("/instances"),
             {"lambdaListInstances", "List instances", Permission::read_leases},
             [&](Call& call, const protocol::Nothing&) -> Result<Content> {
               std::vector<wire::Instance> all;
               for (const leases::Lease& lease : TRY(leases::live_of(call.tx, *call.caller.org))) {
                 if (lease.pod.machine && call.tenant().covers(lease.project))
                   all.push_back(TRY(instance_of(call, service.policy, lease)));
               }
               return as_data(all);
             });
  routes.add(
      "GET", path("/instances/{id}"),
      {"lambdaGetInstance", "Show an instance", Permission::read_leases},
      [&](Call& call, const protocol::Nothing&) -> Result<Content> {
        return as_data(TRY(instance_of(call, service.policy, TRY(machine_named(call, call.id())))));
      });
  routes.add("POST", path("/instances/{id}"),
             {"lambdaRenameInstance", "Rename an instance", Permission::run_leases, 200,
              Trace::with_input},
             [&](Call& call, const wire::LambdaRenaming& change) -> Result<Content> {
               leases::Lease lease =
                   TRY(leases::lock(call.tx, TRY(machine_named(call, call.id()))));
               if (change.name && change.name->size() > 64)
                 return invalid("name: use at most 64 characters");
               if (change.name) lease.pod.labels[kNameLabel] = text::printable(*change.name);
               TRY(leases::save(call.tx, lease));
               return as_data(TRY(instance_of(call, service.policy, lease)));
             });
  routes.add("POST", path("/instance-operations/launch"),
             {"lambdaLaunch", "Launch instances", Permission::run_leases},
             [&](Call& call, const wire::LambdaLaunch& launch) -> Result<Content> {
               const int quantity = launch.quantity.value_or(1);
               if (quantity < 1 || quantity > kMostAtOnce)
                 return invalid("quantity: use 1 to {}", kMostAtOnce);
               TRY(call.tx.lock_placement());
               const protocol::LeaseOrder order = TRY(order_for(call, service.policy, launch));
               wire::LambdaInstances launched;
               std::optional<orders::Refusal> refusal;
               while (std::ssize(launched.instance_ids) < quantity)
                 launched.instance_ids.push_back(
                     TRY(orders::place(call.tx, service.policy, *service.placer,
                                       service.keys.sealer, call.tenant(), order, refusal))
                         .id.text());
               call.visit.trail.detail = text::join(launched.instance_ids, " ");
               return as_data(launched);
             });
  routes.add("POST", path("/instance-operations/restart"),
             {"lambdaRestart", "Restart instances", Permission::run_leases, 200, Trace::with_input},
             operation(service, "restarted_instances", &products::reboot));
  routes.add(
      "POST", path("/instance-operations/terminate"),
      {"lambdaTerminate", "Terminate instances", Permission::run_leases, 200, Trace::with_input},
      operation(service, "terminated_instances", [&](Tx& tx, leases::Lease& lease) {
        return lifecycle::terminate(tx, service.policy, lease, false);
      }));
}

}  // namespace sublet::api::lambda
