#include "control/market/partners.hpp"

#include "control/capacity/rooms.hpp"
#include "control/capacity/wares.hpp"
#include "control/catalog/offers.hpp"
#include "control/identity/api_keys.hpp"
#include "control/leases/totals.hpp"

namespace sublet::control::market {
namespace {

Result<> check_floor(Money floor) {
  if (floor >= Money::of(1, 4) && floor <= Money::of(100'000)) return {};
  return invalid("floor: use 0.0001 to 100000");
}

Result<catalog::Partner> partner_of(Tx& tx, const OrgId& org) {
  auto partner = TRY(catalog::find_partner(tx, org));
  if (!partner)
    return fail(ErrorKind::not_found, "not_a_partner",
                "the organisation is not a partner; `sublet admin partners add` makes one");
  return *std::move(partner);
}

Result<> describe_hardware(Tx& tx, const NodeId& id, const planning::Room& room,
                           const planning::Demand& demand, protocol::SpareCapacity& spare) {
  const fleet::Node node = *TRY(tx.find<fleet::Node>("WHERE id = ?", id));
  for (const fleet::Gpu& gpu : TRY(fleet::gpus_of(tx, id, id))) {
    if (!serves({gpu.facts.model, gpu.facts.classes}, demand)) continue;
    spare.gpu_model = gpu.facts.model;
    spare.gpu_memory_bytes = gpu.facts.memory_bytes;
    spare.per_gpu = {gpu.facts.cpu_millis, gpu.facts.host_memory_bytes, disk_for(room, demand)};
  }
  spare.cuda = node.host.cuda_version;
  spare.rocm = node.host.rocm_version;
  spare.simulated = node.host.simulated;
  return {};
}

}  // namespace

protocol::Partner view_of(const catalog::Partner& partner) {
  return {partner.org, partner.name, partner.offer, partner.region, partner.floor, partner.on_sale};
}

Result<protocol::Partner> add_partner(Tx& tx, const protocol::NewPartner& request) {
  TRY(check_floor(request.floor));
  if (request.most_gpus < 1) return invalid("most_gpus: use at least 1");
  const auto offer = TRY(catalog::find_offer(tx, request.offer));
  if (!offer || offer->product != protocol::Product::pod || is_share(offer->isolation) ||
      offer->lot != 1)
    return invalid("offer: name one that sells pods with whole GPUs, one at a time");
  const std::string region = TRY(fleet::region_for(tx, request.region));
  const protocol::Organisation org = TRY(identity::create_organisation(
      tx, {request.name,
           protocol::Quota{request.most_gpus, 4 * std::min<int64_t>(request.most_gpus, 10'000)}}));
  const catalog::Partner partner{org.id, org.name, offer->id, region, request.floor};
  TRY(tx.insert(partner));
  protocol::Partner view = view_of(partner);
  view.key =
      TRY(identity::create_api_key(tx, org.id, {.name = "federation", .expires_in = 730 * 24h}))
          .secret;
  return view;
}

Result<protocol::Partner> change_partner(Tx& tx, const OrgId& org,
                                         const protocol::PartnerChange& change) {
  TRY(identity::lock(tx, org));
  catalog::Partner partner = TRY(partner_of(tx, org));
  partner.floor = change.floor.value_or(partner.floor);
  partner.on_sale = change.on_sale.value_or(partner.on_sale);
  TRY(check_floor(partner.floor));
  TRY(tx.update(partner));
  return view_of(partner);
}

Result<protocol::SpareCapacity> spare_capacity(Tx& tx, const Policy& policy, const OrgId& org) {
  const catalog::Partner partner = TRY(partner_of(tx, org));
  const catalog::Offer offer = *TRY(catalog::find_offer(tx, partner.offer));
  const protocol::Organisation buyer = TRY(identity::organisation(tx, org.text()));
  protocol::SpareCapacity spare{offer.id,
                                partner.region,
                                partner.floor,
                                policy.billing.currency,
                                policy.placement.notice,
                                buyer.quota.gpus};
  planning::Demand demand =
      capacity::demand_now(policy, offer.gpu_model, offer.isolation, tx.now());
  if (offer.disk_gib_per_gpu) demand.disk_bytes = *offer.disk_gib_per_gpu * kGiB;
  for (const std::string& name : TRY(capacity::outlines(tx))) {
    const planning::Room room = *TRY(capacity::outline_named(tx, name));
    if (room.location.region != partner.region || cards_for(room, demand) == 0) continue;
    const int64_t free = largest_order(room, demand, offer.disk_gib_per_gpu).whole();
    if (spare.gpu_model && free <= spare.free_gpus) continue;
    spare.free_gpus = free;
    TRY(describe_hardware(tx, *TRY(capacity::first_node_with(tx, name)), room, demand, spare));
  }
  int64_t left =
      partner.on_sale && buyer.standing == protocol::Standing::active ? buyer.quota.gpus : 0;
  for (const leases::Total& total : TRY(tx.all<leases::Total>("WHERE org = ?", org)))
    left -= total.counted.eighths / Eighths::kPerGpu;
  spare.free_gpus = std::max<int64_t>(std::min(spare.free_gpus, left), 0);
  return spare;
}

}  // namespace sublet::control::market
