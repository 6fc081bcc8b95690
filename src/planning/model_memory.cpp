#include "planning/model_memory.hpp"

#include "planning/gpu_models.hpp"
#include "planning/rating.hpp"

namespace sublet::planning {
namespace {

constexpr int64_t kCacheBlock = 16;

// Of 10,000 weights, with their groups' scales.
constexpr int64_t kWeightBytes[] = {20'000, 20'000, 10'000, 10'000, 5200, 5313, 5625, 10'625, 6000};

int64_t divided_up(int64_t whole, int64_t parts) { return (whole + parts - 1) / parts; }

// Embeddings stay in 16 bits, and MXFP4 is for experts alone.
int64_t weights_of(const ModelShape& model, Precision precision) {
  const int64_t packed = precision == Precision::mxfp4 && model.expert_parameters > 0
                             ? model.expert_parameters
                             : model.parameters - model.embedding_parameters;
  return (2 * (model.parameters - packed)) +
         static_cast<int64_t>(__int128{packed} * kWeightBytes[static_cast<size_t>(precision)] /
                              10'000);
}

Result<> check(const ModelShape& model, const Serving& serving) {
  if (serving.context && (*serving.context < 1 || *serving.context > 100'000'000))
    return invalid("--context: use 1 to 100000000 tokens");
  if (serving.concurrency < 1 || serving.concurrency > 1'000'000)
    return invalid("--concurrency: use 1 to 1000000");
  if (serving.gpus && (*serving.gpus < 1 || model.heads % *serving.gpus != 0))
    return invalid("--gpus: the model's {} attention heads cannot be divided among {}", model.heads,
                   *serving.gpus);
  if (serving.cache_precision > Precision::int8)
    return invalid("--cache-precision: use bf16, fp16, fp8 or int8");
  if (serving.margin < Percent() || serving.margin.millionths > 900'000)
    return invalid("--margin: use 0% to 90%");
  return {};
}

bool suits(const protocol::Offer& offer, const Serving& serving) {
  const bool is_amd =
      std::ranges::any_of(std::array{"AMD", "Instinct", "Radeon"},
                          [&](const char* word) { return is_model(word, offer.gpu_model); }) ||
      offer.gpu_model.starts_with("MI");
  return is_amd == (serving.stack == Stack::rocm) && offer.cuda >= serving.min_cuda &&
         !offer.terms_only;
}

std::optional<OfferFit> least_that_fits(const ModelShape& model, Serving serving,
                                        const protocol::Offer& offer) {
  std::vector<protocol::ShareSize> sizes = offer.sizes;
  for (const int64_t gpus :
       serving.gpus ? std::vector{*serving.gpus} : std::vector<int64_t>{1, 2, 4, 8}) {
    if (!is_share(offer.isolation) && offer.gpu_memory_bytes && gpus % offer.lot == 0)
      sizes.push_back(
          {Eighths::gpus(gpus), *offer.gpu_memory_bytes, 0, offer.largest_available / gpus});
  }
  const std::optional<int64_t> asked = serving.gpus;
  for (const protocol::ShareSize& size : sizes) {
    serving.gpus = std::max<int64_t>(size.gpus.whole(), 1);
    const auto plan = plan_memory(model, serving);
    if (!plan || plan->per_gpu.total_bytes > size.memory_bytes ||
        asked.value_or(*serving.gpus) != *serving.gpus)
      continue;
    return OfferFit{offer.id,          offer.gpu_model,
                    size.gpus,         charge(offer.price_per_gpu_hour, size.gpus, 3600),
                    offer.currency,    size.memory_bytes - plan->per_gpu.total_bytes,
                    size.available > 0};
  }
  return std::nullopt;
}

}  // namespace

Result<MemoryPlan> plan_memory(const ModelShape& model, const Serving& serving) {
  TRY(check(model, serving));
  MemoryPlan plan{model.architecture, model.parameters,
                  serving.precision.value_or(model.precision)};
  plan.weights_bytes = weights_of(model, plan.precision);
  plan.context = serving.context.value_or(
      model.longest_context > 0 ? std::min<int64_t>(model.longest_context, 8192) : 8192);
  plan.concurrency = serving.concurrency;
  plan.gpus = serving.gpus.value_or(1);
  const int64_t head_bytes =
      model.cache_elements * (serving.cache_precision <= Precision::fp16 ? 2 : 1);
  const int64_t tokens = divided_up(plan.context, kCacheBlock) * kCacheBlock;
  const int64_t windowed = model.window_layers * std::min(tokens, model.window) * head_bytes;
  const int64_t of_one_head = (model.full_layers * tokens * head_bytes) + windowed;
  plan.kv_bytes_per_token = model.full_layers * model.cache_heads * head_bytes;
  plan.kv_bytes_per_sequence = (model.cache_heads * windowed) + model.state_bytes;
  const int64_t of_one_sequence = (model.cache_heads * of_one_head) + model.state_bytes;
  if (of_one_sequence > (int64_t{1} << 58) / plan.concurrency)
    return invalid("--concurrency: the cache would be out of range");
  plan.kv_bytes = plan.concurrency * of_one_sequence;

  // A head is never split, so with more GPUs than heads each has a copy of one.
  GpuMemory& gpu = plan.per_gpu;
  gpu = {divided_up(plan.weights_bytes, plan.gpus),
         plan.concurrency * ((divided_up(model.cache_heads, plan.gpus) * of_one_head) +
                             divided_up(model.state_bytes, plan.gpus)),
         serving.working_bytes};
  const int64_t used = gpu.weights_bytes + gpu.kv_bytes + gpu.working_bytes;
  gpu.total_bytes =
      static_cast<int64_t>(__int128{used} * Percent::kWhole / serving.margin.rest().millionths);
  gpu.margin_bytes = gpu.total_bytes - used;
  if (model.is_multimodal)
    plan.notes.emplace_back("Only the language model is counted, and not its encoders.");
  if (model.longest_context > 0 && plan.context > model.longest_context)
    plan.notes.push_back(fmt::format("The model was made for a context of {} tokens at most.",
                                     model.longest_context));
  if (plan.gpus > model.cache_heads)
    plan.notes.emplace_back("There are more GPUs than cache heads, so the cache is duplicated.");
  return plan;
}

std::vector<OfferFit> offers_that_fit(const ModelShape& model, const Serving& serving,
                                      std::span<const protocol::Offer> offers) {
  std::vector<OfferFit> fits;
  for (const protocol::Offer& offer : offers) {
    if (auto fit = suits(offer, serving) ? least_that_fits(model, serving, offer) : std::nullopt)
      fits.push_back(*std::move(fit));
  }
  std::ranges::sort(fits, {},
                    [](const OfferFit& fit) { return std::tie(fit.price_per_hour, fit.offer); });
  return fits;
}

}  // namespace sublet::planning
