// sublet plan memory
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "planning/model_memory.hpp"

namespace sublet::cli {
namespace {

using planning::MemoryPlan;

Result<planning::Serving> serving_from(const Given& given) {
  planning::Serving serving{
      TRY(given.get<int64_t>("--context")), TRY(given.get<int64_t>("--concurrency")).value_or(1),
      TRY(given.get<int64_t>("--gpus")), TRY(given.get<planning::Precision>("--precision")),
      TRY(given.get<planning::Precision>("--cache-precision")).value_or(planning::Precision::bf16)};
  if (given.has("--margin"))
    serving.margin = TRY(about("--margin", Percent::parse_share(given.text("--margin"))));
  if (const auto working = TRY(given.get<Bytes>("--working")))
    serving.working_bytes = working->count;
  serving.stack = TRY(given.get<planning::Stack>("--stack")).value_or(planning::Stack::cuda);
  serving.min_cuda = TRY(given.get<Version>("--min-cuda"));
  if (serving.min_cuda && serving.stack != planning::Stack::cuda)
    return invalid("--min-cuda goes with --stack cuda");
  return serving;
}

// The sizes need no server, so one that cannot be asked is only mentioned.
Result<std::optional<std::vector<protocol::Offer>>> offers_from(const Given& given) {
  if (given.has("--offers")) {
    const std::string& file = given.text("--offers");
    return TRY(about(file, json::parse<protocol::Page<protocol::Offer>>(TRY(read_input(file)))))
        .items;
  }
  if (!find_login(Role::tenant)) return std::nullopt;
  auto offers = TRY(connect(Role::tenant, 1)).list<protocol::Offer>("/v1/offers");
  if (offers) return std::move(offers->items);
  tell("No offers are listed: " + offers.error().detail);
  return std::nullopt;
}

void print_plan(const MemoryPlan& plan) {
  const planning::GpuMemory& gpu = plan.per_gpu;
  print_line(fmt::format("{}: {} parameters in {}, and {} bytes of cache a token{}.",
                         plan.architecture, plan.parameters, name_of(plan.precision),
                         plan.kv_bytes_per_token,
                         plan.kv_bytes_per_sequence > 0
                             ? fmt::format(" with {} more a sequence", plan.kv_bytes_per_sequence)
                             : ""));
  print_line(fmt::format(
      "For {} of {} tokens, {}:\n", text::count_of(plan.concurrency, "sequence"), plan.context,
      plan.gpus == 1 ? "on one GPU" : fmt::format("on each of {} GPUs", plan.gpus)));
  print_rows({{"Weights", describe_size(gpu.weights_bytes)},
              {"KV cache", describe_size(gpu.kv_bytes)},
              {"Activations and graphs", describe_size(gpu.working_bytes)},
              {"Margin", describe_size(gpu.margin_bytes)},
              {"Total", describe_size(gpu.total_bytes)}});
  for (const std::string& note : plan.notes) print_line(note);
  if (!plan.offers) return tell("Log in, or give --offers, to see the offers that fit.");
  print_line("");
  if (plan.offers->empty())
    return print_line("No offer fits on one node. Try a lower precision, context or concurrency.");
  std::vector<Row> rows{{"OFFER", "GPU", "GPUS", "AN HOUR", "SPARE ON EACH", "FREE NOW"}};
  for (const planning::OfferFit& fit : *plan.offers)
    rows.push_back({fit.offer, fit.gpu_model, fit.gpus.text(),
                    fmt::format("{} {}", fit.price_per_hour, fit.currency),
                    describe_size(fit.spare_bytes), fit.available ? "yes" : "no"});
  print_rows(rows);
}

Result<> plan_model_memory(const Given& given) {
  const std::string& file = given.text("CONFIG");
  const auto model = TRY(about(file, planning::ModelShape::read(TRY(read_input(file)))));
  const planning::Serving serving = TRY(serving_from(given));
  MemoryPlan plan = TRY(planning::plan_memory(model, serving));
  if (const auto offers = TRY(offers_from(given)))
    plan.offers = planning::offers_that_fit(model, serving, *offers);
  return show(given, Result<MemoryPlan>(plan), &print_plan);
}

}  // namespace

Command memory_command() {
  return {
      "memory",
      "The GPU memory that a model needs, and the cheapest offers that have it",
      {argument("CONFIG", "The model's config.json"),
       {"--context", "TOKENS", "Of each sequence (8192)"},
       {"--concurrency", "N", "Sequences at once (1)"},
       {"--gpus", "N", "In tensor parallel (1, and for offers as few as fit)"},
       {"--precision", "NAME",
        "bf16, fp16, fp8, int8, int4, mxfp4, nvfp4, q8_0 or q4_k_m (as published)"},
       {"--cache-precision", "NAME", "bf16, fp16, fp8 or int8 (bf16)"},
       {"--margin", "SHARE", "Of each GPU, left free (10%)"},
       {"--working", "SIZE", "On each GPU, for activations and graphs (2GiB)"},
       {"--stack", "cuda|rocm", "What the engine is built for (cuda)"},
       {"--min-cuda", "VERSION", "The CUDA version that it needs"},
       {"--offers", "FILE", "The output of `sublet offers --json`, in place of asking the server"},
       json_flag()},
      &plan_model_memory};
}

}  // namespace sublet::cli
