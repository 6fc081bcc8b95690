#include "control/orders/admission.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/catalog/templates.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/leases/pricing.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/metering/limits.hpp"
#include "control/orders/stock.hpp"
#include "control/products/pod.hpp"
#include "planning/rating.hpp"

namespace sublet::control::orders {
namespace {

using leases::Lease;
using protocol::LeaseState;

Result<> check_shape(const catalog::Offer& offer, const protocol::LeaseOrder& order) {
  if (!is_share(offer.isolation) && order.gpus < Eighths::gpus(1)) {
    return invalid(
        "gpus: offer {} sells whole GPUs, so {} cannot be had; ask for 1 or more, or "
        "choose an offer of shares",
        order.offer, order.gpus);
  }
  if (is_share(offer.isolation) && order.gpus > Eighths::gpus(1)) {
    return invalid(
        "gpus: offer {} sells shares of one GPU, so the nearest size to {} is 1; for "
        "more, choose a dedicated offer",
        order.offer, order.gpus);
  }
  if (order.gpus > planning::kMostGpus)
    return invalid("gpus: ask for at most {}", planning::kMostGpus);
  if (order.gpus.whole() % offer.lot != 0) {
    return invalid("gpus: offer {} is sold in lots of {}, so the nearest size above {} is {}",
                   order.offer, offer.lot, order.gpus,
                   (order.gpus.whole() / offer.lot + 1) * offer.lot);
  }
  if (order.nodes.value_or(1) != 1) return invalid("nodes: a lease has exactly one node");
  if (!order.name) return {};
  if (LeaseId::parse(*order.name)) return invalid("name: it must not look like a lease's id");
  return about("name", check_slug(*order.name));
}

Result<> check_quotas(Tx& tx, const Lease& lease) {
  const auto over = [](std::string_view whose, int64_t quota, std::string_view unit, auto used) {
    return fail(ErrorKind::conflict, "quota_exceeded",
                "{} may hold {} and holds {}; release some, or have the quota raised", whose,
                text::count_of(quota, unit), used);
  };
  const protocol::Organisation organisation = TRY(identity::organisation(tx, lease.org.text()));
  TRY(identity::check_standing(organisation));
  const protocol::Quota& quota = organisation.quota;
  const auto project = TRY(identity::project(tx, {lease.org}, lease.project.text()));
  int64_t others = 0;
  Eighths org_gpus, project_gpus;
  for (const Lease& other : TRY(leases::live_of(tx, lease.org))) {
    if (other.id == lease.id) continue;
    if (other.name == lease.name) {
      return fail(ErrorKind::conflict, "name_taken",
                  "name: you already have a lease named \"{}\" ({})", lease.name,
                  name_of(other.state));
    }
    others += other.state == LeaseState::releasing ? 0 : 1;
    if (!other.wants_gpus()) continue;
    org_gpus.count += other.eighths.count;
    project_gpus.count += other.project == lease.project ? other.eighths.count : 0;
  }
  const auto exceeds = [&](Eighths held, int64_t gpus) {
    return (held.count + lease.eighths.count - 1) / Eighths::kPerGpu >= gpus;
  };
  if (others >= quota.leases) return over("your organisation", quota.leases, "lease", others);
  if (exceeds(org_gpus, quota.gpus)) {
    return over("your organisation", quota.gpus, "GPU", org_gpus);
  }
  if (project.gpu_quota && exceeds(project_gpus, *project.gpu_quota)) {
    return over("project " + project.name, *project.gpu_quota, "GPU", project_gpus);
  }
  return {};
}

// Freezes the offer's terms of today into the lease.
Result<> agree_terms(Tx& tx, const catalog::Offer& offer, const protocol::LeaseOrder& order,
                     Lease& lease) {
  const auto term = order.term.value_or(protocol::Term::on_demand);
  const bool on_demand = term == protocol::Term::on_demand;
  if (on_demand && offer.terms_only)
    return invalid("term: offer {} is sold only for fixed terms; `sublet offers` lists them",
                   offer.id);
  if (on_demand && order.auto_renew) return invalid("auto_renew: only a fixed term renews");
  if (!on_demand && order.on_exit == protocol::OnExit::terminate)
    return invalid("on_exit: a fixed term is paid for to its end, so use `keep` or `stop`");
  const protocol::Contract contract = TRY(contracts::account(tx, lease.org)).contract;
  const protocol::Prices prices = TRY(catalog::prices_at(tx, offer.id, tx.now())).prices;
  lease.terms = {.offer = offer.id,
                 .product = offer.product,
                 .isolation = offer.isolation,
                 .gpu_model = offer.gpu_model,
                 .by_the_minute = on_demand && offer.billed_by == protocol::BillingUnit::minute,
                 .lends_idle_time = offer.lends_idle_time,
                 .discount = offer.discount_under(contract),
                 .list_price = catalog::price_for(prices, term),
                 .meters = prices.meters,
                 .setup_fee = prices.setup_fee,
                 .early_end = offer.early_end,
                 .use = contract.use};
  if (!on_demand) {
    TRY(lifecycle::add_term(tx, lease, term));
    lease.rental->auto_renew = order.auto_renew;
  }
  lease.terms.price_per_gpu_hour = lease.terms.discounted(*lease.terms.list_price);
  return {};
}

planning::Demand demand_of(const Lease& lease, std::optional<int64_t> disk_bytes) {
  return {lease.eighths, disk_bytes, 1 + std::ssize(lease.pod.ports), lease.pod.min_cuda};
}

Result<planning::Plan> plan_on(std::span<const Stock> fleet, const Policy& policy,
                               const Lease& lease, const planning::Demand& demand) {
  const Wanted wanted{lease.terms.gpu_model, lease.terms.isolation, lease.org};
  std::vector<planning::NodeRoom> rooms;
  std::set<int64_t> sizes;
  for (const Stock& stock : fleet) {
    auto room = stock.room(policy, wanted);
    if (!room) continue;
    rooms.push_back(*std::move(room));
    for (const fleet::Gpu& gpu : stock.gpus) {
      for (const protocol::MigProfile& profile : gpu.facts.mig_profiles) {
        if (wanted.is_met_by(gpu)) sizes.insert(profile.eighths);
      }
    }
  }
  if (!sizes.empty() && !sizes.contains(lease.eighths.count)) {
    return invalid(
        "gpus: MIG has no instance of {} of this GPU; {}", lease.eighths,
        planning::nearest_sizes(std::vector(sizes.begin(), sizes.end()), lease.eighths.count));
  }
  return planning::place(rooms, demand);
}

// The commit point: locks the node, plans again on what it really has, and fills in the lease.
// Returns the GPUs to claim.
Result<std::vector<std::string>> take_room(Tx& tx, const Policy& policy, Lease& lease,
                                           const planning::Demand& demand) {
  const Stock stock = TRY(stock_of(tx, TRY(fleet::lock(tx, lease.node))));
  const planning::Plan plan = TRY(plan_on({&stock, 1}, policy, lease, demand));
  const int64_t disk_bytes = lease.hardware.resources.disk_bytes + plan.disk_bytes;
  lease.hardware = {.simulated = stock.node.host.simulated,
                    .resources = {.disk_bytes = disk_bytes}};
  for (const fleet::Gpu& gpu : stock.gpus) {
    if (std::ranges::count(plan.gpus, gpu.uuid) == 0) continue;
    lease.hardware.gpu_model = gpu.facts.model;
    const int64_t eighths = lease.eighths_of_each_gpu().count;
    lease.hardware.resources.cpu_millis += gpu.facts.cpu_millis * eighths / Eighths::kPerGpu;
    lease.hardware.resources.memory_bytes +=
        gpu.facts.host_memory_bytes * eighths / Eighths::kPerGpu;
    for (const protocol::ShareSize& size : sizes_of(gpu.facts, lease.terms.isolation)) {
      if (size.gpus != lease.eighths) continue;
      lease.hardware.share = {lease.terms.isolation, eighths, size.memory_bytes,
                              lease.terms.lends_idle_time, plan.first_eighth};
    }
  }
  lease.address = TRY(products::pick_address(tx, policy, stock.node, lease.pod));
  return plan.gpus;
}

Result<> reserve(Tx& tx, const Policy& policy, Lease& lease) {
  return leases::move(
      tx, lease, LeaseState::reserved,
      fmt::format("Reserved {} × {}{} at {} {} a GPU-hour.", lease.eighths,
                  lease.hardware.gpu_model, lease.hardware.simulated ? " (simulated)" : "",
                  leases::period_at(lease, tx.now()).price_per_gpu_hour, policy.billing.currency),
      policy.leases.start_timeout);
}

Result<> start_for_export(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.address) {
    return fail(ErrorKind::conflict, "wrong_state", "{} still has its GPUs; {}", lease.name,
                lease.is_in_term() ? "its term has paid for an ordinary start"
                                   : "try again once its node has confirmed the stop");
  }
  lease.address =
      TRY(products::pick_address(tx, policy, TRY(fleet::lock(tx, lease.node)), lease.pod));
  lease.exporting = {tx.now() + policy.leases.export_time, lease.deadline};
  lease.failure.reset();
  return leases::move(tx, lease, LeaseState::reserved,
                      "Starting for export, with no GPUs and no command.",
                      policy.leases.start_timeout);
}

Result<> install_keys(Tx& tx, const identity::Project& project, const LeaseId& lease,
                      const protocol::LeaseOrder& order) {
  if (const auto& pasted = order.ssh_public_key) {
    const auto keys = TRY(about("ssh_public_key", identity::parse_public_keys(*pasted)));
    return identity::add_lease_keys(tx, project, lease, keys);
  }
  if (order.without_ssh_key ||
      !TRY(identity::authorized_keys(tx, project.org, project.id, lease)).empty())
    return {};
  return fail(ErrorKind::invalid, "missing_field",
              "ssh_public_key: give one, or save one first with `sublet ssh-keys add`");
}

}  // namespace

Result<Lease> place(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                    const identity::Tenant& tenant, const protocol::LeaseOrder& given) {
  const protocol::LeaseOrder order = TRY(catalog::apply_template(tx, given));
  const catalog::Offer offer = TRY(catalog::offer_on_sale(tx, order.offer, tenant.org));
  TRY(check_shape(offer, order));
  const identity::Project project = TRY(identity::project(tx, tenant, order.project));
  Lease lease{.id = tx.new_id<LeaseId>(),
              .org = tenant.org,
              .project = project.id,
              .name = order.name.value_or("pod-" + tx.random().token(6)),
              .eighths = order.gpus,
              .pod = TRY(products::pod_spec(order)),
              .sealed = products::seal_secrets(tx, sealer, order),
              .created_at = tx.now()};
  TRY(identity::lock(tx, tenant.org));
  TRY(agree_terms(tx, offer, order, lease));
  TRY(install_keys(tx, project, lease.id, order));
  TRY(check_quotas(tx, lease));
  TRY(metering::check_affordable(tx, policy.billing, lease));

  const planning::Demand demand = demand_of(
      lease, offer.disk_gib_per_gpu
                 ? std::optional(planning::disk_for(*offer.disk_gib_per_gpu * kGiB, lease.eighths))
                 : std::nullopt);
  lease.node = TRY(plan_on(TRY(fleet_stock(tx)), policy, lease, demand)).node;
  auto gpus = take_room(tx, policy, lease, demand);
  // The node filled before it was locked, but another may have room.
  if (!gpus && gpus.error().kind == ErrorKind::conflict) gpus.error().kind = ErrorKind::contention;
  TRY(gpus);
  // Only now is it known how many vCPUs and how much RAM and disk it has.
  if (!lease.terms.meters.empty()) TRY(metering::check_affordable(tx, policy.billing, lease));
  TRY(leases::create(tx, lease));
  TRY(leases::claim(tx, lease, *gpus));
  TRY(reserve(tx, policy, lease));
  return lease;
}

Result<> restart(Tx& tx, const Policy& policy, Lease& lease, const protocol::LeaseStart& start) {
  if (lease.is_up() && lease.exporting.has_value() == start.for_export) return {};
  if (lease.state != LeaseState::stopped) {
    return fail(ErrorKind::conflict, "wrong_state",
                "{} is {}{}; only a stopped lease can be started", lease.name, name_of(lease.state),
                lease.exporting ? " for export" : "");
  }
  if (start.for_export) return start_for_export(tx, policy, lease);
  if (lease.rental && lease.rental->ended) {
    return fail(ErrorKind::conflict, "term_ended",
                "the term of {} has ended; extend it, or start it for export", lease.name);
  }
  if (lease.rental && start.on_exit == protocol::OnExit::terminate)
    return invalid("on_exit: a fixed term is paid for to its end, so use `keep` or `stop`");
  if (!lease.wants_gpus()) TRY(check_quotas(tx, lease));
  if (!lease.is_in_term()) {
    Lease started = lease;
    started.state = LeaseState::reserved;
    TRY(metering::check_affordable(tx, policy.billing, started));
  }
  TRY(lifecycle::close_meter(tx, lease));
  // Until the node confirms the stop, the lease still has its claims and simply keeps them.
  if (TRY(leases::gpus_of(tx, lease.id)).empty()) {
    const auto gpus = take_room(tx, policy, lease, demand_of(lease, 0));
    TRY(leases::claim(tx, lease,
                      TRY(about(fmt::format("{} can start only on the node that has its disk, "
                                            "which is kept until {}",
                                            lease.name, in_words(*lease.deadline)),
                                gpus))));
  }
  lease.failure.reset();
  lease.pod.on_exit = start.on_exit.value_or(lease.pod.on_exit);
  return reserve(tx, policy, lease);
}

Result<> extend(Tx& tx, const Policy& policy, Lease& lease, std::optional<protocol::Term> term) {
  if (!lease.rental || lease.rental->is_running() || lease.state != LeaseState::stopped) {
    if (!lease.exporting) return lifecycle::extend(tx, policy, lease, term);
    return fail(ErrorKind::conflict, "wrong_state", "{} is up for export; stop it first",
                lease.name);
  }
  TRY(lifecycle::add_term(tx, lease, term.value_or(lease.rental->periods.back().term)));
  return restart(tx, policy, lease, {});
}

}  // namespace sublet::control::orders
