// What is for sale, on the wire.
#pragma once

#include "base/money.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Product, pod)
SUBLET_ENUM(Isolation, dedicated)

struct Resources {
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

  static constexpr Note kNotes[] = {
      {"isolation", "`dedicated`: no other lease runs on your GPUs."},
      {"price_per_gpu_hour", "Billed by the second."},
      {"largest_available", "The most free GPUs on one node."},
      {"simulated", "Whether an order may be given simulated GPUs."},
      {"per_gpu", "The least that comes with each GPU. Null while no node can serve the offer."}};
};
SUBLET_RECORD(Offer, id, product, isolation, gpu_model, price_per_gpu_hour, currency,
              disk_gib_per_gpu, on_sale, available_gpus, largest_available, simulated,
              isolation_terms, gpu_memory_bytes, per_gpu)

struct NewOffer {
  std::string id;
  std::string gpu_model;
  Money price_per_gpu_hour;
  std::optional<int64_t> disk_gib_per_gpu;

  static constexpr Note kNotes[] = {
      {"gpu_model", "Words that a GPU's name must all contain, such as `H100` or `A100 80GB`."},
      {"disk_gib_per_gpu",
       "Unless given, a quarter of the node's disk is divided among its GPUs."}};
};
SUBLET_RECORD(NewOffer, id, gpu_model, price_per_gpu_hour, disk_gib_per_gpu)

struct OfferChange {
  std::optional<Money> price_per_gpu_hour;
  std::optional<int64_t> disk_gib_per_gpu;
  std::optional<bool> on_sale;
};
SUBLET_RECORD(OfferChange, price_per_gpu_hour, disk_gib_per_gpu, on_sale)

}  // namespace sublet::protocol
