// Reads a client's request, and makes of it the one that an engine is sent. Members that it does
// not know pass through as they were written.
#pragma once

#include "net/framing.hpp"
#include "protocol/models.hpp"

namespace sublet::gateway {

template <class T = void>
using Checked = std::expected<T, net::Refusal>;

enum class Operation { chat, completions, embeddings, responses };

// Beneath /v1/, such as "chat/completions". These are the only paths that are forwarded.
std::string_view path_of(Operation operation);
std::optional<Operation> operation_at(std::string_view path);

// What the client is to see of a stream.
struct Wishes {
  bool usage = false;
  bool running_usage = false;
  bool timings = false;
};

struct Prompt {
  static Checked<Prompt> read(Operation operation, std::string_view body);
  // Checks it against the model, and closes `body`.
  Checked<> finish(const protocol::Model& spec, std::string_view cache_salt);

  // What the engine will read, for telling which requests begin alike.
  std::string_view text() const { return std::string_view(body).substr(text_at, text_size); }
  protocol::TokenCounts worst_case(const protocol::Model& spec) const;

  Operation operation{};
  std::string model;
  protocol::Tier tier = protocol::Tier::standard;
  bool stream = false;
  Wishes wishes;
  std::optional<int64_t> limit;  // Of each choice's output.
  bool has_newer_limit = false;  // It was given as max_completion_tokens.
  int64_t prompts = 1;
  int64_t choices = 1;
  int64_t likely_input_tokens = 0;  // For limits, and for when an engine gives no count.
  size_t media_bytes = 0;
  bool has_remote_media = false;
  std::string body;
  size_t text_at = 0, text_size = 0;
};

// A finished body without its prompt.
std::string settings_in(std::string_view body);

}  // namespace sublet::gateway
