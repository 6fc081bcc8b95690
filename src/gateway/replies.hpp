// Reads the counts in an engine's reply, and makes of it the one that the client is sent.
#pragma once

#include "gateway/shaping.hpp"

namespace sublet::gateway {

// Appends the reply to `out` under the model's public name. Empty if it is not a JSON object.
std::optional<protocol::TokenCounts> pass_reply(const Prompt& prompt, std::string_view reply,
                                                std::string& out);
// In OpenAI's shape, whichever the engine used.
std::string pass_error(int status, std::string_view reply);
std::string error_body(const net::Refusal& refusal);

// The same for a stream of server-sent events.
class EventFilter {
 public:
  static constexpr size_t kMostEventBytes = 8 * kMiB;
  enum class End { none, completed, failed };

  explicit EventFilter(const Prompt& prompt) : prompt_(prompt) {}

  // Takes whole lines from the front of `bytes`, and appends whole events to `out`.
  void read(std::string& bytes, std::string& out);
  // For a stream that has stopped with no end of its own.
  void break_off(std::string_view why, std::string& out);

  size_t held_bytes() const { return data_.capacity() + usage_.capacity() + timings_.capacity(); }
  End end() const { return end_; }
  bool has_begun() const { return outputs_ > 0 || chunks_ > 0; }
  // As last reported, or else estimated. Nothing, until output has begun.
  protocol::TokenCounts counts() const;

 private:
  void read_line(std::string_view line, std::string& out);
  void pass_chunk(std::string& out);
  void note_choice(std::string_view choices, std::string_view usage, std::string_view timings);
  void pass_response_event(std::string& out);
  void complete(std::string& out);
  void fail_with(std::string_view error, std::string& out);

  const Prompt& prompt_;
  std::string name_, data_;  // Of the event that is being read.
  std::string usage_, timings_;
  std::map<int64_t, protocol::TokenCounts> of_choices_;
  size_t scanned_ = 0;  // Of a line that has no end yet.
  int64_t chunks_ = 0, outputs_ = 0;
  bool has_totals_ = false;
  End end_ = End::none;
};

}  // namespace sublet::gateway
