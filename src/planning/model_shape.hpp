// A model's size, worked out from its Hugging Face config.json.
#pragma once

#include "base/shape.hpp"

namespace sublet::planning {

SUBLET_ENUM(Precision, bf16, fp16, fp8, int8, int4, mxfp4, nvfp4, q8_0, q4_k_m)

struct ModelShape {
  // Fails with the code `unknown_architecture` for one whose layers it does not know.
  static Result<ModelShape> read(std::string_view config);

  std::string architecture;
  bool is_multimodal = false;  // Only its language model is counted.
  Precision precision{};       // As it is published.
  int64_t parameters = 0;
  int64_t embedding_parameters = 0;
  int64_t expert_parameters = 0;
  int64_t longest_context = 0;
  int64_t heads = 0;
  // Each layer caches this many heads of this many elements for a token. MLA has one head.
  int64_t cache_heads = 0;
  int64_t cache_elements = 0;
  int64_t full_layers = 0;
  int64_t window_layers = 0;
  int64_t window = 0;
  int64_t state_bytes = 0;  // Of linear layers, for each sequence.
};

}  // namespace sublet::planning
