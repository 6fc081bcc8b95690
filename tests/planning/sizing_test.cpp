// Models' sizes against published configurations, and the judging of batch trials.
#include "planning/batch_trial.hpp"
#include "planning/model_memory.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

using planning::ModelShape;
using planning::plan_memory;

// 2 layers with 2 cache heads of 16 elements, where hidden / heads would give 8.
std::string toy_config(std::string_view more = R"("model_type":"llama")") {
  return fmt::format(
      R"({{"hidden_size":64,"num_hidden_layers":2,"num_attention_heads":8,"num_key_value_heads":2,"head_dim":16,)"
      R"("intermediate_size":128,"vocab_size":1000,{}}})",
      more);
}

TEST(Sizing, GivesThePublishedModelsExactSizes) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  const auto shape_in = [&](std::string_view name) {
    return must(ModelShape::read(
        must(host::read_file(fmt::format("{}/model-configs/{}_config.json", datasets, name)))));
  };
  const std::vector<std::tuple<std::string, int64_t, int64_t, int64_t>> table{
      {"meta-llama--Meta-Llama-3.1-8B", 8'030'261'248, 131'072, 0},
      {"meta-llama--Meta-Llama-3.1-70B", 70'553'706'496, 327'680, 0},
      {"Qwen--Qwen3-0.6B", 596'049'920, 114'688, 0},
      {"deepseek-ai--DeepSeek-V3", 671'026'419'200, 70'272, 0},
      {"openai--gpt-oss-120b", 116'829'156'672, 36'864, 4'718'592}};
  for (const auto& [name, parameters, of_token, of_sequence] : table) {
    const auto plan = must(plan_memory(shape_in(name), {}));
    EXPECT_EQ(std::tie(plan.parameters, plan.kv_bytes_per_token, plan.kv_bytes_per_sequence),
              std::tie(parameters, of_token, of_sequence))
        << name;
  }
  // MLA's one vector is on every GPU, and gpt-oss as published fits one 80 GB card.
  EXPECT_EQ(must(plan_memory(shape_in("deepseek-ai--DeepSeek-V3"), {.gpus = 8})).per_gpu.kv_bytes,
            8192 * 70'272);
  EXPECT_LT(must(plan_memory(shape_in("openai--gpt-oss-120b"), {})).per_gpu.total_bytes,
            81'559 * kMiB);
}

TEST(Sizing, FollowsContextConcurrencyPrecisionAndGpus) {
  const ModelShape model = must(ModelShape::read(toy_config()));
  const auto plan = must(plan_memory(model, {.context = 100, .concurrency = 3}));
  EXPECT_EQ(plan.kv_bytes_per_token, 256);
  EXPECT_EQ(plan.kv_bytes, 3 * 112 * 256);
  EXPECT_EQ(plan.weights_bytes, 2 * plan.parameters);
  EXPECT_NEAR(static_cast<double>(plan.per_gpu.margin_bytes),
              static_cast<double>(plan.per_gpu.total_bytes) / 10, 1);
  const auto on = [&](int64_t gpus) {
    return must(plan_memory(model, {.context = 16, .gpus = gpus})).per_gpu.kv_bytes;
  };
  EXPECT_THAT((std::array{on(1), on(2), on(8)}), ElementsAre(4096, 2048, 2048));
  const auto packed = must(plan_memory(model, {.precision = planning::Precision::fp8}));
  EXPECT_EQ(packed.weights_bytes, plan.parameters + 128'000);
  EXPECT_EQ(packed.kv_bytes_per_token, 256);
  EXPECT_EQ(
      must(plan_memory(model, {.cache_precision = planning::Precision::fp8})).kv_bytes_per_token,
      128);
  EXPECT_THAT(refusal(plan_memory(model, {.gpus = 3})), HasSubstr("cannot be divided among 3"));
}

TEST(Sizing, RespectsWindowsAndLinearLayers) {
  const auto cache = [](const std::string& config) {
    const auto plan = must(plan_memory(must(ModelShape::read(config)), {.context = 1024}));
    return std::pair(plan.kv_bytes_per_token, plan.kv_bytes_per_sequence);
  };
  using Sizes = std::pair<int64_t, int64_t>;
  EXPECT_EQ(cache(toy_config(R"("model_type":"mistral","sliding_window":64)")), Sizes(0, 64 * 256));
  EXPECT_EQ(
      cache(toy_config(R"("model_type":"qwen2","sliding_window":64,"use_sliding_window":false)")),
      Sizes(256, 0));
  std::vector<std::string> layers(64, "linear_attention");
  for (size_t index = 3; index < 64; index += 4) layers[index] = "full_attention";
  EXPECT_EQ(
      cache(
          fmt::format(
              R"({{"model_type":"qwen3_5","text_config":{{"model_type":"qwen3_5_text","hidden_size":5120,"num_hidden_layers":64,)"
              R"("num_attention_heads":24,"num_key_value_heads":4,"head_dim":256,"intermediate_size":17408,"vocab_size":248320,)"
              R"("linear_num_key_heads":16,"linear_num_value_heads":48,"linear_key_head_dim":128,"linear_value_head_dim":128,)"
              R"("linear_conv_kernel_dim":4,"layer_types":{}}}}})",
              json::print(layers)))
          .first,
      65'536);
}

TEST(Sizing, SaysWhatItDoesNotKnow) {
  EXPECT_THAT(refusal(ModelShape::read(toy_config(R"("model_type":"gemma4_text")"))),
              HasSubstr("unknown_architecture"));
  EXPECT_THAT(refusal(ModelShape::read(
                  toy_config(R"("model_type":"llama","layer_types":["mamba","mamba"])"))),
              HasSubstr("unknown_architecture"));
  EXPECT_THAT(refusal(ModelShape::read(R"({"model_type":"llama"})")),
              HasSubstr("hidden_size: this field is required"));
  EXPECT_THAT(refusal(ModelShape::read("{")), HasSubstr("malformed_json"));
}

TEST(Sizing, ListsTheCheapestOffersThatFitAndSuitTheStack) {
  const ModelShape model{.parameters = 10'000'000'000,
                         .heads = 32,
                         .cache_heads = 8,
                         .cache_elements = 256,
                         .full_layers = 32};
  const auto whole = [](std::string id, std::string gpu, std::string_view price, int64_t gib,
                        std::optional<Version> cuda) {
    return protocol::Offer{.id = std::move(id),
                           .gpu_model = std::move(gpu),
                           .price_per_gpu_hour = money(price),
                           .gpu_memory_bytes = gib * kGiB,
                           .cuda = cuda};
  };
  std::vector offers{whole("big", "H100", "2.40", 80, Version{13, 0}),
                     whole("old", "T4", "0.30", 16, Version{11, 8}),
                     whole("tiny", "K2", "0.01", 2, Version{13, 0}),
                     whole("amd", "AMD MI300X", "2", 192, {}),
                     whole("share", "H100", "2.40", 80, Version{13, 0})};
  offers.back().isolation = protocol::Isolation::cooperative;
  for (int64_t eighths = 1; eighths <= 8; ++eighths)
    offers.back().sizes.push_back({{eighths}, eighths * 10 * kGiB});
  const auto fitting = [&](const planning::Serving& serving) {
    std::vector<std::string> found;
    for (const auto& fit : planning::offers_that_fit(model, serving, offers))
      found.push_back(fmt::format("{} {} {}", fit.gpus, fit.offer, fit.price_per_hour));
    return found;
  };
  EXPECT_THAT(fitting({}), ElementsAre("2 old 0.60", "0.375 share 0.90", "1 big 2.40"));
  EXPECT_THAT(fitting({.gpus = 2, .min_cuda = Version{12, 4}}), ElementsAre("2 big 4.80"));
  EXPECT_THAT(fitting({.stack = planning::Stack::rocm}), ElementsAre("1 amd 2.00"));
}

TEST(BatchTrials, AreJudgedByLatencyErrorsMemoryAndTheBaseline) {
  using planning::TrialLimit;
  std::vector<planning::Attempt> attempts;
  attempts.reserve(100);
  for (int count = 1; count <= 100; ++count) attempts.push_back({R"(["a"])", "", 1ms * count, 4ms});
  const std::vector<std::string> baseline(100, R"(["a"])");
  const auto trial = [&] { return planning::measure(4, attempts, 2s, baseline); };
  EXPECT_THAT(
      json::print(trial()),
      HasSubstr(R"("per_second":"50","mean_queue_ms":4,"p50_ms":50,"p95_ms":95,"p99_ms":99)"));
  EXPECT_EQ(limit_met_by(trial(), {95ms}), std::nullopt);
  EXPECT_EQ(limit_met_by(trial(), {94ms}), TrialLimit::latency);
  planning::Trial full = trial();
  full.peak_memory = Percent::all();
  EXPECT_EQ(limit_met_by(full, {1s}), TrialLimit::memory);
  attempts[0].output = R"(["b"])";
  EXPECT_EQ(limit_met_by(trial(), {1s}), TrialLimit::quality);
  EXPECT_EQ(limit_met_by(trial(), {1s, {990'000}}), std::nullopt);
  attempts[0].output.reset();
  EXPECT_EQ(limit_met_by(trial(), {1s}), TrialLimit::errors);

  const auto at_rate = [](int64_t size, int64_t rate, std::optional<TrialLimit> limit = {}) {
    return planning::Trial{.size = size, .per_second = Decimal::ratio(rate, 1), .limit = limit};
  };
  EXPECT_EQ(planning::size_to_use(std::array{at_rate(1, 10), at_rate(2, 98), at_rate(4, 100),
                                             at_rate(8, 300, TrialLimit::latency)}),
            2);
  EXPECT_THAT(planning::group_by_length(std::array<int64_t, 4>{9000, 40, 900, 2500}),
              ElementsAre(ElementsAre(1, 2), ElementsAre(3, 0)));
  EXPECT_TRUE(planning::is_same_output("[[0.6,0.8]]", "[[0.60001,0.79999]]"));
  EXPECT_FALSE(planning::is_same_output("[[0.6,0.8]]", "[[0.8,0.6]]"));
}

}  // namespace
}  // namespace sublet
