#include "control/orders/admission.hpp"

#include "base/wording.hpp"
#include "control/capacity/rooms.hpp"
#include "control/catalog/templates.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/resales.hpp"
#include "control/metering/limits.hpp"
#include "control/metering/quotas.hpp"
#include "control/orders/drafts.hpp"
#include "control/orders/fittings.hpp"
#include "control/products/pod.hpp"
#include "control/scheduling/demands.hpp"
#include "control/scheduling/seating.hpp"
#include "control/scheduling/waiting.hpp"
#include "control/storage/attachments.hpp"

namespace sublet::control::orders {
namespace {

using leases::Lease;
using protocol::LeaseOrder;

Result<> check_order(const Policy& policy, const LeaseOrder& order, const Lease& lease) {
  if (lease.rental && order.on_exit == protocol::OnExit::terminate)
    return invalid("on_exit: a fixed term is paid for to its end, so use `keep` or `stop`");
  if (order.wait && (order.starts_at || order.ends_at))
    return invalid("wait: a period cannot wait; ask for a quote, which gives its earliest start");
  if (order.wait && (*order.wait < 1s || *order.wait > policy.placement.longest_wait))
    return invalid("wait: use from a second to {}", in_words(policy.placement.longest_wait));
  if (lease.terms.supply && (order.network || order.public_address || !order.volumes.empty() ||
                             !order.security_groups.empty()))
    return invalid(
        "offer: a third party's host has no private networks, public addresses or volumes; order "
        "from the operator for those");
  if (lease.terms.resold && order.wait) return invalid("wait: a resale has its own period");
  if (order.name && LeaseId::parse(*order.name))
    return invalid("name: it must not look like a lease's id");
  return {};
}

// Rank 1 of "train" is "train-1".
Result<std::vector<Lease>> name_members(Tx& tx, const Lease& leader) {
  std::vector members(leader.needs.nodes, leader);
  for (int64_t rank = 0; Lease& member : members) {
    member.rank = rank++;
    if (member.rank > 0) {
      member.id = tx.new_id<LeaseId>();
      member.name = fmt::format("{}-{}", leader.name, member.rank);
    }
    TRY(about("name", check_slug(member.name)));
    const auto taken = TRY(tx.select<protocol::LeaseState>(
        "SELECT state FROM leases WHERE org = ? AND name = ? AND ended_at IS NULL", member.org,
        member.name));
    if (!taken.empty())
      return fail(ErrorKind::conflict, "name_taken",
                  "name: you already have a lease named \"{}\" ({})", member.name,
                  name_of(taken.front()));
  }
  return members;
}

Result<> install_keys(Tx& tx, const identity::Project& project, std::span<const Lease> members,
                      const LeaseOrder& order) {
  if (const auto& pasted = order.ssh_public_key) {
    const auto keys = TRY(about("ssh_public_key", identity::parse_public_keys(*pasted)));
    for (const Lease& member : members) TRY(identity::add_lease_keys(tx, project, member.id, keys));
    return {};
  }
  if (order.without_ssh_key ||
      !TRY(identity::authorized_keys(tx, project.org, project.id, members.front().id,
                                     !order.without_saved_keys))
           .empty())
    return {};
  return fail(ErrorKind::invalid, "missing_field",
              "ssh_public_key: give one, or save one first with `sublet ssh-keys add`");
}

Result<> check_mig_size(Tx& tx, const planning::Demand& demand) {
  std::set<int64_t> sizes;
  for (const std::string& name : TRY(capacity::outlines(tx))) {
    const planning::Room outline =
        TRY(capacity::outline_named(tx, name)).value_or(planning::Room());
    for (const planning::CardKind& kind : outline.kinds) {
      for (const protocol::MigProfile& profile : kind.mig_profiles) {
        if (serves(kind, demand)) sizes.insert(profile.eighths);
      }
    }
  }
  if (sizes.empty() || sizes.contains(demand.gpus.count)) return {};
  return invalid(
      "gpus: MIG has no instance of {} of this GPU; {}", demand.gpus,
      planning::nearest_sizes(std::vector(sizes.begin(), sizes.end()), demand.gpus.count));
}

Result<> enqueue(Tx& tx, std::span<Lease> members, Duration wait,
                 const protocol::Shortage& shortage) {
  const Time until = tx.now() + wait;
  for (Lease& member : members) {
    member.deadline = member.due_at = until;
    TRY(leases::create(tx, member));
    TRY(leases::note(tx, member,
                     fmt::format("It waits for room until {}, and is not billed meanwhile: {}.",
                                 in_words(until), shortage.detail)));
  }
  tx.notify(std::string(scheduling::kScheduleTopic));
  return leases::record_ask(tx, members.front(), leases::AskOutcome::waiting, shortage.constraint);
}

using Found = std::variant<std::vector<scheduling::Site>, protocol::Shortage>;

// Beside its volumes if there is room, and otherwise anywhere that they can follow it to.
Result<Found> find_room(Tx& tx, const Policy& policy, scheduling::Placer& placer, Lease& leader) {
  Found beside = TRY(placer.find(tx, policy, scheduling::demand_of(policy, leader, tx.now())));
  auto* shortage = std::get_if<protocol::Shortage>(&beside);
  if (shortage == nullptr || !leader.needs.node) return beside;
  const leases::Needs pinned = leader.needs;
  const Result<> freed = storage::let_volumes_follow(tx, policy, leader);
  if (freed) {
    Found anywhere = TRY(placer.find(tx, policy, scheduling::demand_of(policy, leader, tx.now())));
    // An order that waits does so for its volumes' node, if that could ever take it.
    if (!std::holds_alternative<protocol::Shortage>(anywhere) || !shortage->can_wait)
      return anywhere;
  } else if (freed.error().kind != ErrorKind::conflict) {
    TRY(freed);
  }
  leader.needs = pinned;
  shortage->detail = fmt::format("beside its volumes, {}; {}", shortage->detail,
                                 freed ? "no other node has room either" : freed.error().detail);
  return beside;
}

}  // namespace

Result<Lease> place(Tx& tx, const Policy& policy, scheduling::Placer& placer,
                    const crypto::Sealer& sealer, const identity::Tenant& tenant,
                    const LeaseOrder& given, std::optional<Refusal>& refusal,
                    const std::optional<std::string>& gpu_model) {
  const LeaseOrder order = TRY(catalog::apply_template(tx, given));
  Lease lease = TRY(draft(tx, policy, tenant.org, order.wish()));
  TRY(check_order(policy, order, lease));
  if (gpu_model) lease.terms.gpu_model = *gpu_model;
  const identity::Project project = TRY(identity::project(tx, tenant, order.project));
  lease.project = project.id;
  lease.name =
      order.name.value_or(fmt::format("{}-{}", name_of(lease.terms.product), tx.random().token(6)));
  lease.care.on_fault = order.on_fault.value_or(protocol::OnFault::wait);

  TRY(tx.lock_placement());
  lease.pod = TRY(products::spec_of(tx, lease, order));
  lease.sealed = TRY(products::seal_secrets(tx, sealer, lease, order));
  const OrgId seller = TRY(lifecycle::seller_to(tx, lease)).value_or(tenant.org);
  TRY(scheduling::serve_before_newcomer(tx, policy, placer, {tenant.org, seller}));
  std::vector<Lease> members = TRY(name_members(tx, lease));
  TRY(install_keys(tx, project, members, order));
  if (lease.is_at_a_source() && TRY(identity::authorized_keys(tx, project.org, project.id, lease.id,
                                                              !order.without_saved_keys))
                                        .size() > identity::kMostKeysAtOnce)
    return invalid(
        "without_saved_keys: set it, since another operator's host takes at most {} SSH keys",
        identity::kMostKeysAtOnce);
  TRY(metering::check_quotas(tx, policy, members));
  TRY(metering::check_affordable(tx, policy.billing, members));
  TRY(add_fittings(tx, policy, members, order));

  if (lease.terms.resold) TRY(lifecycle::close_resale(tx, policy, lease));
  if (!lease.terms.supply) TRY(placer.learn(tx, scheduling::demand_of(policy, lease, tx.now())));
  auto found = TRY(find_room(tx, policy, placer, members.front()));
  const planning::Demand demand = scheduling::demand_of(policy, members.front(), tx.now());
  if (const auto* shortage = std::get_if<protocol::Shortage>(&found)) {
    if (demand.isolation == protocol::Isolation::mig && !demand.is_supplied)
      TRY(check_mig_size(tx, demand));
    if (!order.wait || !shortage->can_wait) {
      // The alternatives that a refusal offers take no account of fittings.
      if (demand.features.empty()) refusal = {order.wish(), *shortage};
      return scheduling::no_room(*shortage);
    }
    TRY(enqueue(tx, members, *order.wait, *shortage));
    return members.front();
  }
  auto& sites = std::get<std::vector<scheduling::Site>>(found);
  // Only now is it known how many vCPUs and how much RAM and disk it has.
  if (!lease.terms.meters.empty()) {
    for (Lease& member : members) fit_out(member, sites[member.rank]);
    TRY(metering::check_affordable(tx, policy.billing, members));
  }
  for (Lease& member : members) TRY(leases::create(tx, member));
  TRY(scheduling::seat(tx, policy, members, sites, demand));
  TRY(leases::record_ask(tx, members.front(), leases::AskOutcome::placed));
  return members.front();
}

}  // namespace sublet::control::orders
