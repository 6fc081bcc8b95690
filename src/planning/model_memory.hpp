// The GPU memory that serving a model takes, and the cheapest offers that have it.
#pragma once

#include "planning/model_shape.hpp"
#include "protocol/offers.hpp"

namespace sublet::planning {

SUBLET_ENUM(Stack, cuda, rocm)

struct Serving {
  std::optional<int64_t> context;  // 8192, or the model's longest if that is less.
  int64_t concurrency = 1;
  std::optional<int64_t> gpus;  // 1, and for offers, however many fit.
  std::optional<Precision> precision;
  Precision cache_precision{};
  Percent margin{Percent::kWhole / 10};
  int64_t working_bytes = 2 * kGiB;
  Stack stack{};
  std::optional<Version> min_cuda;
};

struct GpuMemory {
  int64_t weights_bytes = 0;
  int64_t kv_bytes = 0;
  int64_t working_bytes = 0;
  int64_t margin_bytes = 0;
  int64_t total_bytes = 0;
};
SUBLET_RECORD(GpuMemory, weights_bytes, kv_bytes, working_bytes, margin_bytes, total_bytes)

struct OfferFit {
  std::string offer;
  std::string gpu_model;
  Eighths gpus;
  Money price_per_hour;
  std::string currency;
  int64_t spare_bytes = 0;  // On each GPU, beyond the margin.
  bool available = false;
};
SUBLET_RECORD(OfferFit, offer, gpu_model, gpus, price_per_hour, currency, spare_bytes, available)

struct MemoryPlan {
  std::string architecture;
  int64_t parameters = 0;
  Precision precision{};
  int64_t weights_bytes = 0;
  int64_t kv_bytes_per_token = 0;
  int64_t kv_bytes_per_sequence = 0;  // Of windows and linear layers, on top of its tokens'.
  int64_t context = 0;
  int64_t concurrency = 0;
  int64_t gpus = 0;
  int64_t kv_bytes = 0;
  GpuMemory per_gpu;
  std::vector<std::string> notes;
  std::optional<std::vector<OfferFit>> offers;
};
SUBLET_RECORD(MemoryPlan, architecture, parameters, precision, weights_bytes, kv_bytes_per_token,
              kv_bytes_per_sequence, context, concurrency, gpus, kv_bytes, per_gpu, notes, offers)

Result<MemoryPlan> plan_memory(const ModelShape& model, const Serving& serving);
// The least of each offer that fits, cheapest first.
std::vector<OfferFit> offers_that_fit(const ModelShape& model, const Serving& serving,
                                      std::span<const protocol::Offer> offers);

}  // namespace sublet::planning
