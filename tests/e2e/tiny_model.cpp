#include "e2e/tiny_model.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <random>
#include <vector>

namespace sublet {
namespace {

constexpr uint32_t kWidth = 64, kInnerWidth = 128;
// GGUF's numbers for types of value, and llama.cpp's for kinds of token.
enum GgufType : uint32_t { gguf_u32 = 4, gguf_i32 = 5, gguf_f32 = 6, gguf_text = 8, gguf_list = 9 };
enum TokenKind : int32_t { normal_token = 1, unknown_token = 2, control_token = 3, byte_token = 6 };

struct Packer {
  template <class... Values>
  Packer& add(const Values&... values) {
    (put(values), ...);
    return *this;
  }
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      put(uint64_t{std::string_view(value).size()});
      bytes += value;
    } else {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }
  template <class T>
  void list(std::string_view key, GgufType type, const std::vector<T>& values) {
    add(key, gguf_list, type, uint64_t{values.size()});
    for (const T& value : values) put(value);
  }
  void align() { bytes.resize((bytes.size() + 31) / 32 * 32); }

  std::string bytes;
};

}  // namespace

std::string tiny_model() {
  std::vector<std::string> tokens{"<unk>", "<s>", "</s>"};
  std::vector<TokenKind> kinds{unknown_token, control_token, control_token};
  for (int byte = 0; byte < 256; ++byte) tokens.push_back(fmt::format("<0x{:02X}>", byte));
  kinds.resize(tokens.size(), byte_token);
  const size_t never_written = tokens.size();
  tokens.emplace_back("▁");
  for (char c = '!'; c <= '~'; ++c) tokens.emplace_back(1, c);
  kinds.resize(tokens.size(), normal_token);

  const uint64_t count = tokens.size();
  const std::vector<std::pair<std::string, std::vector<uint64_t>>> tensors{
      {"token_embd", {kWidth, count}},
      {"output", {kWidth, count}},
      {"output_norm", {kWidth}},
      {"blk.0.attn_norm", {kWidth}},
      {"blk.0.ffn_norm", {kWidth}},
      {"blk.0.attn_q", {kWidth, kWidth}},
      {"blk.0.attn_k", {kWidth, kWidth}},
      {"blk.0.attn_v", {kWidth, kWidth}},
      {"blk.0.attn_output", {kWidth, kWidth}},
      {"blk.0.ffn_gate", {kWidth, kInnerWidth}},
      {"blk.0.ffn_up", {kWidth, kInnerWidth}},
      {"blk.0.ffn_down", {kInnerWidth, kWidth}}};
  const std::vector<std::pair<std::string, uint32_t>> sizes{
      {"context_length", 8192}, {"embedding_length", kWidth}, {"feed_forward_length", kInnerWidth},
      {"block_count", 1},       {"attention.head_count", 2},  {"attention.head_count_kv", 2}};
  Packer head{"GGUF"}, data;
  head.add(uint32_t{3}, uint64_t{tensors.size()}, uint64_t{sizes.size() + 6});
  head.add("general.architecture", gguf_text, "llama")
      .add("tokenizer.ggml.model", gguf_text, "llama");
  head.add("llama.attention.layer_norm_rms_epsilon", gguf_f32, 1e-5F);
  for (const auto& [name, size] : sizes) head.add("llama." + name, gguf_u32, size);
  head.list("tokenizer.ggml.tokens", gguf_text, tokens);
  head.list("tokenizer.ggml.scores", gguf_f32, std::vector<float>(count));
  head.list("tokenizer.ggml.token_type", gguf_i32, kinds);

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed, cert-msc32-c, cert-msc51-cpp)
  std::normal_distribution<float> weight(0, 0.5);
  for (const auto& [name, shape] : tensors) {
    head.add(name + ".weight", static_cast<uint32_t>(shape.size()));
    for (const uint64_t side : shape) head.add(side);
    head.add(uint32_t{0}, uint64_t{data.bytes.size()});
    // A token whose row of the output is zero scores far below the best of the others.
    for (uint64_t index = 0;
         index < kWidth * (shape.size() == 1 ? 1 : shape[0] * shape[1] / kWidth); ++index)
      data.add(shape.size() == 1                                    ? 1.0F
               : name == "output" && index < never_written * kWidth ? 0.0F
                                                                    : weight(random));
    data.align();
  }
  head.align();
  return head.bytes + data.bytes;
}

}  // namespace sublet
