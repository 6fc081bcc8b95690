#include "control/orders/offer_view.hpp"

#include <algorithm>
#include <set>

#include "control/catalog/isolation.hpp"

namespace sublet::control::orders {
namespace {

using protocol::ShareSize;

// What is promised is the least that any GPU of the offer comes with.
void promise(protocol::Offer& offer, const protocol::GpuFacts& gpu, int64_t disk_bytes) {
  const protocol::Resources had =
      offer.per_gpu.value_or(protocol::Resources{INT64_MAX, INT64_MAX, INT64_MAX});
  offer.per_gpu = {std::min(had.cpu_millis, gpu.cpu_millis),
                   std::min(had.memory_bytes, gpu.host_memory_bytes),
                   std::min(had.disk_bytes, disk_bytes)};
  offer.gpu_memory_bytes = std::min(offer.gpu_memory_bytes.value_or(INT64_MAX), gpu.memory_bytes);
}

void promise(std::map<Eighths, ShareSize>& sizes, const ShareSize& size) {
  ShareSize& least = sizes.try_emplace(size.gpus, size).first->second;
  least.memory_bytes = std::min(least.memory_bytes, size.memory_bytes);
  least.compute_millis = std::min(least.compute_millis, size.compute_millis);
}

// How many leases of that size the node could take.
int64_t count_room(const planning::Room& room, planning::Demand demand, Eighths size,
                   const catalog::Offer& offer) {
  demand.gpus = size;
  if (offer.disk_gib_per_gpu)
    demand.disk_bytes = planning::disk_for(*offer.disk_gib_per_gpu * kGiB, size);
  if (obstacle(room, demand)) return 0;
  if (size.whole() > 1) return 1;
  int64_t fits = 0;
  for (const planning::FreeGpu& gpu : fitting_cards(room, demand))
    fits += planning::count_fits(gpu, size.count);
  return std::min(fits, free_disk(room, demand) / disk_for(room, demand));
}

// As an on-demand order would find it, which interrupts whoever can be interrupted.
planning::Room room_of(const Policy& policy, const capacity::Stock& stock) {
  planning::Room room = stock.room(policy);
  for (planning::Card& card : room.cards)
    std::erase_if(card.holders,
                  [](const planning::Holder& holder) { return holder.yields.has_value(); });
  return room;
}

}  // namespace

protocol::Offer view_of(const Policy& policy, const catalog::Offer& offer,
                        const protocol::PriceVersion& priced,
                        std::span<const capacity::Stock> fleet) {
  protocol::Offer view{.id = offer.id,
                       .product = offer.product,
                       .isolation = offer.isolation,
                       .gpu_model = offer.gpu_model,
                       .price_per_gpu_hour = priced.prices.price_per_gpu_hour,
                       .currency = policy.billing.currency,
                       .disk_gib_per_gpu = offer.disk_gib_per_gpu,
                       .on_sale = offer.on_sale,
                       .isolation_terms = catalog::terms_of(offer),
                       .billed_by = offer.billed_by,
                       .lends_idle_time = offer.lends_idle_time,
                       .terms = priced.prices.terms,
                       .meters = priced.prices.meters,
                       .setup_fee = priced.prices.setup_fee,
                       .price_version = priced.version,
                       .lot = offer.lot,
                       .terms_only = offer.terms_only,
                       .early_end = offer.early_end,
                       .private_to = offer.private_to,
                       .pilot = offer.pilot,
                       .service_level = offer.service_level,
                       .one_tenant_per_host = offer.one_tenant_per_host};
  std::set<int64_t> counts;
  std::map<Eighths, ShareSize> sizes;
  for (const capacity::Stock& stock : fleet) {
    const planning::Room room = room_of(policy, stock);
    const planning::Demand demand{
        .gpu_model = offer.gpu_model,
        .isolation = offer.isolation,
        .period = {stock.now},
        .undisturbed = {stock.now, stock.now + policy.placement.drain_ahead},
        .disk_period = {stock.now},
        .product = offer.product,
        .one_tenant_per_host = offer.one_tenant_per_host};
    const int64_t cards = cards_for(room, demand);
    const int64_t least = room.sells_only_whole(offer.product) ? cards : 1;
    for (int64_t count = least;
         offer.product != protocol::Product::pod && count > 0 && count <= cards; ++count) {
      if (count % offer.lot == 0) counts.insert(count);
    }
    if (room.off_sale || cards == 0) continue;
    const int64_t disk =
        offer.disk_gib_per_gpu ? *offer.disk_gib_per_gpu * kGiB : disk_for(room, demand);
    const int64_t free =
        least * count_room(room, demand, Eighths::gpus(least), offer) / offer.lot * offer.lot;
    view.available_gpus += free * stock.alike;
    const int64_t together = room.refuses(free, 1) ? free - offer.lot : free;
    view.largest_available = std::max(
        view.largest_available, is_share(offer.isolation) ? std::min<int64_t>(free, 1) : together);
    if (offer.product == protocol::Product::pod)
      view.cuda = std::max(view.cuda.value_or(room.cuda), room.cuda);
    view.simulated = view.simulated || stock.node.host.simulated;
    for (size_t card = 0; const fleet::Gpu& gpu : stock.gpus) {
      if (!serves(room.kinds[room.cards[card++].kind], demand) || !gpu.present) continue;
      promise(view, gpu.facts, disk);
      for (const ShareSize& size : capacity::sizes_of(gpu.facts, offer.isolation))
        promise(sizes, size);
    }
    for (auto& [eighths, size] : sizes)
      size.available += count_room(room, demand, eighths, offer) * stock.alike;
  }
  view.gpu_counts.assign(counts.begin(), counts.end());
  for (const auto& [eighths, size] : sizes) view.sizes.push_back(size);
  return view;
}

void take_off(Percent discount, protocol::Offer& offer) {
  if (discount == Percent()) return;
  offer.discount = discount;
  const auto reduce = [&](Money& price) { price = discount.rest().of(price); };
  reduce(offer.price_per_gpu_hour);
  for (protocol::TermPrice& term : offer.terms) reduce(term.price_per_gpu_hour);
  for (protocol::MeterPrice& meter : offer.meters) reduce(meter.price);
  if (offer.setup_fee) reduce(offer.setup_fee->amount);
}

}  // namespace sublet::control::orders
