// What is for sale, on the wire.
#pragma once

#include "base/money.hpp"
#include "base/shape.hpp"
#include "protocol/pricing.hpp"
#include "protocol/shares.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Product, pod, vm, metal)
SUBLET_ENUM(BillingUnit, second, minute)

struct Resources {
  auto operator<=>(const Resources&) const = default;

  int64_t cpu_millis = 0;
  int64_t memory_bytes = 0;
  int64_t disk_bytes = 0;
};
SUBLET_RECORD(Resources, cpu_millis, memory_bytes, disk_bytes)

struct IsolationTerms {
  std::string summary;
  std::vector<std::string> yours_alone;
  std::vector<std::string> shared;
};
SUBLET_RECORD(IsolationTerms, summary, yours_alone, shared)

struct ShareSize {
  Eighths gpus;
  int64_t memory_bytes = 0;
  int64_t compute_millis = 0;
  int64_t available = 0;

  static constexpr Note kNotes[] = {
      {"memory_bytes", "The least GPU memory that it gets. Its CUDA contexts count against this."},
      {"compute_millis", "Its part of the card's compute, in thousandths."},
      {"available", "How many could be ordered now."}};
};
SUBLET_RECORD(ShareSize, gpus, memory_bytes, compute_millis, available)

constexpr Note kTermsNote{"terms",
                          "The other terms that it is sold on, each with its price. With no "
                          "`reserved` price, a reservation costs the on-demand one."};
constexpr Note kMetersNote{"meters", "What is charged apart from GPU time. The rest is free."};
constexpr Note kSetupFeeNote{"setup_fee", "Charged once to each customer, at its first hand-over."};
constexpr Note kLotNote{"lot", "Whole GPUs are sold in multiples of this."};
constexpr Note kTermsOnlyNote{"terms_only", "If set, it is not sold on demand."};
constexpr Note kEarlyEndNote{"early_end",
                             "The percentage of the rest of a term that ending it early costs."};
constexpr Note kConfirmNote{"confirm_prices",
                            "Accepts a price that is 100 times or more off its neighbours."};

constexpr Note kServiceLevelNote{"service_level", "What outages earn, on top of not being billed."};

constexpr Note kOneTenantNote{
    "one_tenant_per_host", "For `vm`: no other customer runs on its host. It cannot be changed."};

struct Offer {
  std::string id;
  Product product{};
  Isolation isolation{};
  std::string gpu_model;
  Money price_per_gpu_hour;
  std::string currency;
  std::optional<int64_t> disk_gib_per_gpu;
  bool on_sale = false;
  int64_t available_gpus = 0;
  int64_t largest_available = 0;
  bool simulated = false;
  IsolationTerms isolation_terms;
  std::optional<int64_t> gpu_memory_bytes;
  std::optional<Resources> per_gpu;
  BillingUnit billed_by{};
  bool lends_idle_time = false;
  std::vector<ShareSize> sizes;
  std::vector<TermPrice> terms;
  std::vector<MeterPrice> meters;
  std::optional<Fee> setup_fee;
  int64_t price_version = 1;
  std::optional<Percent> discount;
  int64_t lot = 1;
  bool terms_only = false;
  Percent early_end;
  std::optional<OrgId> private_to;
  std::optional<Pilot> pilot;
  std::optional<ServiceLevel> service_level;
  std::optional<Version> cuda;
  bool one_tenant_per_host = false;
  std::vector<int64_t> gpu_counts;

  static constexpr Note kNotes[] = {
      kOneTenantNote,
      {"gpu_counts", "For `vm` and `metal`: how many GPUs one lease can have."},
      {"cuda", "The newest CUDA version that any of its nodes supports. Order with `min_cuda`."},
      {"isolation", "`dedicated` sells whole GPUs. The others sell eighths of one."},
      {"price_per_gpu_hour", "A share pays its part of this, whether it is busy or not."},
      {"billed_by", "With `minute`, each run is rounded up to a whole minute."},
      {"lends_idle_time", "Whether a share may use GPU time that its neighbours leave idle."},
      {"sizes", "The shares that can be ordered. Empty for `dedicated`."},
      {"discount", "The caller's own. It is already taken off the prices shown."},
      kTermsNote,
      kMetersNote,
      kSetupFeeNote,
      kLotNote,
      kTermsOnlyNote,
      kEarlyEndNote,
      kServiceLevelNote,
      {"available_gpus", "Wholly free GPUs."},
      {"largest_available", "The most free GPUs on one node."},
      {"simulated", "Whether an order may be given simulated GPUs."},
      {"per_gpu", "The least that comes with each GPU. Null while no node can serve the offer."}};
};
SUBLET_RECORD(Offer, id, product, isolation, gpu_model, price_per_gpu_hour, currency,
              disk_gib_per_gpu, on_sale, available_gpus, largest_available, simulated,
              isolation_terms, gpu_memory_bytes, per_gpu, billed_by, lends_idle_time, sizes, terms,
              meters, setup_fee, price_version, discount, lot, terms_only, early_end, private_to,
              pilot, service_level, cuda, one_tenant_per_host, gpu_counts)

struct NewOffer {
  std::string id;
  std::string gpu_model;
  Money price_per_gpu_hour;
  std::optional<int64_t> disk_gib_per_gpu;
  std::optional<Isolation> isolation;
  std::optional<BillingUnit> billed_by;
  std::optional<bool> lends_idle_time;
  std::vector<TermPrice> terms;
  std::vector<MeterPrice> meters;
  std::optional<Fee> setup_fee;
  std::optional<int64_t> lot;
  bool terms_only = false;
  std::optional<Percent> early_end;
  std::optional<std::string> private_to;
  std::optional<Pilot> pilot;
  bool confirm_prices = false;
  std::optional<ServiceLevel> service_level;
  std::optional<Product> product;
  bool one_tenant_per_host = false;

  static constexpr Note kNotes[] = {
      {"product", "`pod` unless given. It cannot be changed."},
      kOneTenantNote,
      kTermsNote,
      kMetersNote,
      kSetupFeeNote,
      kLotNote,
      kTermsOnlyNote,
      kEarlyEndNote,
      kConfirmNote,
      {"private_to", "The only organisation that can see it, by id or name. It cannot be changed."},
      {"pilot", "For a private offer."},
      kServiceLevelNote,
      {"isolation", "`dedicated` unless given. It cannot be changed."},
      {"billed_by", "`second` unless given."},
      {"lends_idle_time", "True unless given, for `enforced`, `cooperative` and `team`."},
      {"gpu_model", "Words that a GPU's name must all contain, such as `H100` or `A100 80GB`."},
      {"disk_gib_per_gpu",
       "Unless given, a quarter of the node's disk is divided among its GPUs."}};
};
SUBLET_RECORD(NewOffer, id, gpu_model, price_per_gpu_hour, disk_gib_per_gpu, isolation, billed_by,
              lends_idle_time, terms, meters, setup_fee, lot, terms_only, early_end, private_to,
              pilot, confirm_prices, service_level, product, one_tenant_per_host)

struct OfferChange {
  std::optional<Money> price_per_gpu_hour;
  std::optional<int64_t> disk_gib_per_gpu;
  std::optional<bool> on_sale;
  std::optional<BillingUnit> billed_by;
  std::optional<bool> lends_idle_time;
  std::optional<std::vector<TermPrice>> terms;
  std::optional<std::vector<MeterPrice>> meters;
  std::optional<Fee> setup_fee;
  std::optional<Time> effective_at;
  std::optional<int64_t> lot;
  std::optional<bool> terms_only;
  std::optional<Percent> early_end;
  std::optional<Pilot> pilot;
  bool confirm_prices = false;
  std::optional<ServiceLevel> service_level;

  static constexpr Note kNotes[] = {
      {"terms", "Replaces the whole list, as `meters` does."},
      {"setup_fee", "An amount of zero removes it."},
      {"service_level", "A credit of zero removes it."},
      {"effective_at", "When the new prices begin. Now unless given."},
      kConfirmNote};
};
SUBLET_RECORD(OfferChange, price_per_gpu_hour, disk_gib_per_gpu, on_sale, billed_by,
              lends_idle_time, terms, meters, setup_fee, effective_at, lot, terms_only, early_end,
              pilot, confirm_prices, service_level)

}  // namespace sublet::protocol
