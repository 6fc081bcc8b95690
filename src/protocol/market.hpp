// What buyers see of the market: listings, searches and resales, on the wire.
#pragma once

#include "base/decimal.hpp"
#include "base/ids.hpp"
#include "protocol/offers.hpp"

namespace sublet::protocol {

SUBLET_ENUM(GpuTier, flagship, data_centre, workstation, consumer, other)
// Whose machine it is. A `source` is another operator, whose spare capacity is sold here.
SUBLET_ENUM(HostKind, operator_, supplier, source)
SUBLET_ENUM(ListingSort, best, price, reliability)

// To displace a lease, a bid must be this far above its price.
constexpr Percent kBidStep{50'000};

struct HostFigures {
  std::optional<std::string> gpu_model;
  std::optional<int64_t> gpus;
  std::optional<int64_t> gpu_gb_per_s;
  std::optional<int64_t> disk_mb_per_s;
  std::optional<int64_t> download_mbit;
  std::optional<int64_t> upload_mbit;
  static constexpr Note kNotes[] = {
      {"gpu_gb_per_s", "The memory bandwidth of its slowest GPU."},
      {"disk_mb_per_s", "Sequential writes to the pods' disk."},
      {"download_mbit", "From the operator's server, as `upload_mbit` is to it."}};
};
SUBLET_RECORD(HostFigures, gpu_model, gpus, gpu_gb_per_s, disk_mb_per_s, download_mbit, upload_mbit)

struct ListingNeeds {
  std::optional<std::string> gpu_model;
  std::optional<GpuTier> tier;
  std::optional<int64_t> min_memory_gib;
  std::optional<Version> min_cuda;
  std::optional<Version> min_rocm;
  std::optional<std::string> region;
  std::optional<Money> max_price;
  std::optional<Percent> min_reliability;
  std::optional<Isolation> isolation;
  std::optional<Product> product;
  bool operator_only = false;
  static constexpr Note kNotes[] = {
      {"gpu_model", "Words that a GPU's name must all contain, such as `H100`."},
      {"min_memory_gib", "Of one whole GPU, to the nearest GiB."},
      {"max_price", "For a GPU-hour."},
      {"isolation", "`dedicated` for whole GPUs unless given, and any for a share."},
      {"product", "`pod` unless given."},
      {"operator_only", "Leaves out the hosts of third parties."}};
};
SUBLET_RECORD(ListingNeeds, gpu_model, tier, min_memory_gib, min_cuda, min_rocm, region, max_price,
              min_reliability, isolation, product, operator_only)

struct ListingQuery : ListingNeeds {
  std::optional<Eighths> gpus;
  std::optional<Term> term;
  std::optional<std::string> offer;
  std::optional<ListingSort> sort;
  std::optional<std::string> after;
  std::optional<int> limit;
  static constexpr Note kNotes[] = {
      {"gpus", "Only those with room for an order of this size."},
      {"term", "`on_demand` unless given; `interruptible` for auctions; `reserved` for resales."},
      {"sort", "`best`, the default, is by price over the square of reliability."},
      {"after", "The `next` of the page before."},
      {"limit", "Items on a page: 1 to 200, and 25 unless given."}};
};
SUBLET_RECORD(ListingQuery, gpu_model, tier, min_memory_gib, min_cuda, min_rocm, region, max_price,
              min_reliability, isolation, product, operator_only, gpus, term, offer, sort, after,
              limit)

struct Listing {
  std::string offer;
  Term term{};
  HostKind host{};
  std::optional<std::string> supplier;
  std::string gpu_model;
  GpuTier tier{};
  int64_t gpu_memory_bytes = 0;
  std::optional<Version> cuda;
  std::optional<Version> rocm;
  std::string region;
  Product product{};
  Isolation isolation{};
  Eighths room;
  Money price_per_gpu_hour;
  std::optional<Money> floor;
  Percent reliability;
  std::optional<Duration> notice;
  std::optional<Time> starts_at;
  std::optional<Time> ends_at;
  std::optional<HostFigures> claimed;
  std::optional<HostFigures> measured;
  bool simulated = false;
  static constexpr Note kNotes[] = {
      {"offer", "What to give as an order's `offer`, with this `term` and `region`."},
      {"host",
       "Unless it is `operator`, a third party has root on the host, and can read what runs "
       "there."},
      {"room", "The largest order that it could take now. A resale is sold whole."},
      {"price_per_gpu_hour",
       "Before any discount. In an auction, the least bid that wins a GPU now."},
      {"notice", "The least warning that its supplier gives before taking it back."},
      {"starts_at", "Of a resale."},
      {"ends_at", "When the listing, or the resold period, ends."}};
};
SUBLET_RECORD(Listing, offer, term, host, supplier, gpu_model, tier, gpu_memory_bytes, cuda, rocm,
              region, product, isolation, room, price_per_gpu_hour, floor, reliability, notice,
              starts_at, ends_at, claimed, measured, simulated)

struct ThirdParty {
  HostKind kind{};
  std::string name;
  Duration notice{};
  std::optional<Time> replacement_offered_at;
  static constexpr Note kNotes[] = {
      {"replacement_offered_at",
       "Set while the host cannot be reached. See the lease's `/replacements`."}};
};
SUBLET_RECORD(ThirdParty, kind, name, notice, replacement_offered_at)

struct Reorder {
  std::optional<std::string> offer;
  static constexpr Note kNotes[] = {
      {"offer", "One of the lease's replacements; the first unless given."}};
};
SUBLET_RECORD(Reorder, offer)

struct NewRelisting {
  Money price_per_gpu_hour;
  std::optional<Time> from;
  static constexpr Note kNotes[] = {
      {"price_per_gpu_hour", "At most what you pay. If it sells, you pay only the difference."},
      {"from", "When you would give the GPUs up. As soon as it sells unless given."}};
};
SUBLET_RECORD(NewRelisting, price_per_gpu_hour, from)

struct Relisting {
  ListingId id;
  LeaseId lease;
  Money price_per_gpu_hour;
  Time from;
  Time ends_at;
};
SUBLET_RECORD(Relisting, id, lease, price_per_gpu_hour, from, ends_at)

}  // namespace sublet::protocol
