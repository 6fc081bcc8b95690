#include "planning/model_shape.hpp"

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"

namespace sublet::planning {
namespace {

constexpr std::string_view kArchitectures[] = {
    "llama",     "mistral",      "mixtral",     "qwen2",       "qwen3",
    "qwen3_moe", "qwen3_5_text", "deepseek_v2", "deepseek_v3", "gpt_oss"};

// Counts are doubles, which are exact this far, so that no config can overflow them.
constexpr double kMostParameters = 1e15;

class Config {
 public:
  explicit Config(std::string_view text) : text_(text) {}

  std::string_view raw(std::string_view key) const { return json::member_of(text_, key); }
  std::string word(std::string_view key) const { return json::as_text(raw(key)).value_or(""); }
  bool has(std::string_view key) const { return !raw(key).empty(); }

  // The first thing that is wrong is kept in `problem`.
  double size(std::string_view key, std::optional<double> usual = {}) {
    if (!has(key) && usual) return *usual;
    const auto number = json::as_integer(raw(key));
    if (number && *number >= (usual == 0 ? 0 : 1) && *number <= 100'000'000)
      return static_cast<double>(*number);
    if (problem.empty())
      problem = fmt::format(
          "{}: {}", key, has(key) ? "expected a whole number above 0" : "this field is required");
    return 1;
  }

  std::string problem;

 private:
  std::string_view text_;
};

Precision published_precision(std::string_view quantization) {
  const Config config(quantization);
  const std::string method = config.word("quant_method");
  if (method == "fp8" || method == "fbgemm_fp8") return Precision::fp8;
  if (method == "mxfp4") return Precision::mxfp4;
  if (method == "awq" || method == "gptq")
    return config.raw("bits") == "8" ? Precision::int8 : Precision::int4;
  return Precision::bf16;
}

// Of one layer. It also sets the size of the cache.
double attention_parameters(Config& config, ModelShape& shape, double hidden) {
  const std::string& type = shape.architecture;
  const double heads = config.size("num_attention_heads");
  shape.heads = static_cast<int64_t>(heads);
  if (type.starts_with("deepseek")) {
    const double latent = config.size("kv_lora_rank"), rope = config.size("qk_rope_head_dim"),
                 plain = config.size("qk_nope_head_dim"), value = config.size("v_head_dim"),
                 rank = config.size("q_lora_rank", 0), query = heads * (plain + rope);
    shape.cache_heads = 1;
    shape.cache_elements = static_cast<int64_t>(latent + rope);
    return (rank > 0 ? rank * (hidden + 1 + query) : hidden * query) + (hidden * (latent + rope)) +
           latent + (latent * heads * (plain + value)) + (heads * value * hidden);
  }
  const double kv_heads = config.size("num_key_value_heads", heads),
               size = config.size("head_dim", static_cast<int64_t>(hidden / heads));
  shape.cache_heads = static_cast<int64_t>(kv_heads);
  shape.cache_elements = static_cast<int64_t>(2 * size);
  double count = 2 * hidden * size * (heads + kv_heads);
  if (type.starts_with("qwen3")) count += 2 * size;
  if (type == "qwen3_5_text") count += hidden * heads * size;  // The output's gate.
  if (type == "qwen2") count += size * (heads + (2 * kv_heads));
  if (config.raw("attention_bias") == "true" && type != "qwen2")
    count += (size * (heads + (2 * kv_heads))) + hidden;
  return type == "gpt_oss" ? count + heads : count;
}

// Of all the gated linear layers, which keep a state in 32 bits and nothing for each token.
double linear_parameters(Config& config, ModelShape& shape, double hidden, double layers) {
  const double heads = config.size("linear_num_value_heads"),
               size = config.size("linear_value_head_dim"),
               key_size = config.size("linear_key_head_dim"),
               kernel = config.size("linear_conv_kernel_dim"), values = heads * size,
               mixed = (2 * config.size("linear_num_key_heads") * key_size) + values;
  shape.state_bytes = static_cast<int64_t>(
      std::min(layers * ((4 * values * key_size) + (2 * mixed * (kernel - 1))), 1e12));
  return layers *
         ((hidden * (mixed + (2 * values) + (2 * heads))) + (mixed * kernel) + (2 * heads) + size);
}

// Of all the layers.
double feed_forward_parameters(Config& config, ModelShape& shape, double hidden, double layers) {
  const std::string& type = shape.architecture;
  const double width = config.size("intermediate_size"), dense = 3 * hidden * width;
  const bool is_deepseek = type.starts_with("deepseek");
  if (!is_deepseek && type != "mixtral" && type != "gpt_oss" && type != "qwen3_moe")
    return layers * dense;
  const double experts = config.size(is_deepseek                 ? "n_routed_experts"
                                     : config.has("num_experts") ? "num_experts"
                                                                 : "num_local_experts"),
               expert = 3 * hidden * config.size("moe_intermediate_size", width),
               leading = std::min(config.size("first_k_dense_replace", 0), layers);
  double router = experts * hidden;
  if (type == "deepseek_v3") router += experts;
  if (type == "gpt_oss") router += experts * (1 + (2 * width) + hidden);
  const double all_experts =
      (layers - leading) * (experts + config.size("n_shared_experts", 0)) * expert;
  shape.expert_parameters = static_cast<int64_t>(std::min(all_experts, kMostParameters));
  return (leading * dense) + all_experts + ((layers - leading) * router);
}

// Returns how many layers are linear.
Result<int64_t> sort_layers(Config& config, ModelShape& shape, int64_t layers) {
  const bool is_qwen = shape.architecture.starts_with("qwen");
  if (is_qwen ? config.raw("use_sliding_window") == "true"
              : config.raw("use_sliding_window") != "false")
    shape.window = static_cast<int64_t>(config.size("sliding_window", 0));
  int64_t linear = 0, listed = 0;
  for (json::Cursor type(config.raw("layer_types")); type.next(); ++listed) {
    if (type.value == "\"sliding_attention\"") {
      shape.window_layers += shape.window > 0 ? 1 : 0;
    } else if (type.value == "\"linear_attention\"" && shape.architecture == "qwen3_5_text") {
      ++linear;
    } else if (type.value != "\"full_attention\"") {
      return fail(ErrorKind::invalid, "unknown_architecture",
                  "layer_types: the architecture is unknown: it has {} layers",
                  text::printable(type.value));
    }
  }
  if (listed != layers &&
      (listed > 0 || shape.architecture == "qwen3_5_text" || shape.architecture == "gpt_oss"))
    return invalid("layer_types: it lists {} layers, and the model has {}", listed, layers);
  if (listed == 0 && shape.window > 0)
    shape.window_layers =
        layers -
        (is_qwen ? std::min(static_cast<int64_t>(config.size("max_window_layers", 0)), layers) : 0);
  shape.full_layers = layers - linear - shape.window_layers;
  return linear;
}

}  // namespace

Result<ModelShape> ModelShape::read(std::string_view text) {
  const std::string whole = TRY(json::canonical(text)).text;
  if (!whole.starts_with('{')) return invalid("a config.json is one JSON object");
  const Config outer(whole);
  Config config(outer.has("text_config") ? outer.raw("text_config") : whole);
  ModelShape shape{config.word("model_type"), outer.has("text_config"),
                   published_precision(outer.raw("quantization_config"))};
  if (std::ranges::count(kArchitectures, shape.architecture) == 0) {
    const std::vector<std::string> known(std::begin(kArchitectures), std::end(kArchitectures));
    return fail(
        ErrorKind::invalid, "unknown_architecture",
        "model_type: the architecture \"{}\" is unknown, so its size is too; those known are {}",
        text::printable(shape.architecture), text::join(known, ", "));
  }
  const double hidden = config.size("hidden_size"), layers = config.size("num_hidden_layers");
  const auto linear =
      static_cast<double>(TRY(sort_layers(config, shape, static_cast<int64_t>(layers))));
  const bool is_tied =
      (config.has("tie_word_embeddings") ? config : outer).raw("tie_word_embeddings") == "true";
  const double embeddings = config.size("vocab_size") * hidden * (is_tied ? 1 : 2);
  const double count = embeddings + hidden + (2 * hidden * layers) +
                       ((layers - linear) * attention_parameters(config, shape, hidden)) +
                       (linear > 0 ? linear_parameters(config, shape, hidden, linear) : 0) +
                       feed_forward_parameters(config, shape, hidden, layers);
  shape.longest_context = static_cast<int64_t>(config.size("max_position_embeddings", 0));
  if (!config.problem.empty()) return invalid("{}", config.problem);
  if (count > kMostParameters ||
      layers * static_cast<double>(shape.cache_heads * shape.cache_elements) > 1e8)
    return invalid("its sizes are out of range");
  shape.parameters = static_cast<int64_t>(count);
  shape.embedding_parameters = static_cast<int64_t>(embeddings);
  return shape;
}

}  // namespace sublet::planning
