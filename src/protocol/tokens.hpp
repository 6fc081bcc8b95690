// Tokens, their prices and their use, on the wire.
#pragma once

#include "base/decimal.hpp"
#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

// In the order in which they are served.
SUBLET_ENUM(Tier, priority, standard, flex, batch)

struct TokenCounts {
  TokenCounts& operator+=(const TokenCounts& more) {
    requests += more.requests;
    input_tokens += more.input_tokens;
    cached_tokens += more.cached_tokens;
    output_tokens += more.output_tokens;
    estimated_requests += more.estimated_requests;
    return *this;
  }
  bool operator==(const TokenCounts&) const = default;

  int64_t requests = 0;
  int64_t input_tokens = 0;
  int64_t cached_tokens = 0;  // Part of `input_tokens`.
  int64_t output_tokens = 0;
  int64_t estimated_requests = 0;
};
SUBLET_RECORD(TokenCounts, requests, input_tokens, cached_tokens, output_tokens, estimated_requests)

// Each is for a million tokens, and has at most six decimals. So any count costs an exact amount.
struct TokenPrices {
  static constexpr int kDecimals = 6;

  TokenPrices times(Percent share) const {
    return {share.of(input, kDecimals), share.of(cached_input, kDecimals),
            share.of(output, kDecimals)};
  }
  Money cost_of(const TokenCounts& used) const {
    return (input.scaled(used.input_tokens - used.cached_tokens, 1) +
            cached_input.scaled(used.cached_tokens, 1) + output.scaled(used.output_tokens, 1))
        .scaled(1, 1'000'000);
  }
  auto operator<=>(const TokenPrices&) const = default;

  Money input;
  Money cached_input;
  Money output;
};
SUBLET_RECORD(TokenPrices, input, cached_input, output)

struct TokenQuery {
  std::optional<std::string> model;
  std::optional<Time> from;
  std::optional<Time> to;

  static constexpr Note kNotes[] = {
      {"from", "All time unless given. Use is counted where its slice, usually an hour, began."},
      {"to", "Not included."}};
};
SUBLET_RECORD(TokenQuery, model, from, to)

struct TokenLine {
  Time day;
  std::string model;
  Tier tier{};
  ProjectId project;
  std::string key;
  std::optional<std::string> key_name;
  TokenCounts counts;
  Money amount;

  static constexpr Note kNotes[] = {{"key", "An API key's id, or `console`."},
                                    {"key_name", "Null once the key is revoked."}};
};
SUBLET_RECORD(TokenLine, day, model, tier, project, key, key_name, counts, amount)

struct TokenUsage {
  int64_t requests = 0;
  int64_t input_tokens = 0;
  int64_t cached_tokens = 0;
  int64_t output_tokens = 0;
  int64_t estimated_requests = 0;
  Money amount;
  std::string currency;
  std::vector<TokenLine> lines;

  static constexpr Note kNotes[] = {
      {"cached_tokens", "Part of `input_tokens`."},
      {"estimated_requests", "Those for which the engine gave no count."},
      {"amount", "Not rounded."},
      {"lines", "For each day, model, tier, project and key."}};
};
SUBLET_RECORD(TokenUsage, requests, input_tokens, cached_tokens, output_tokens, estimated_requests,
              amount, currency, lines)

struct TokenLimits {
  bool operator==(const TokenLimits&) const = default;

  std::optional<int64_t> requests_per_minute;
  std::optional<int64_t> tokens_per_minute;
  std::optional<int64_t> request_bytes;

  static constexpr Note kNotes[] = {
      {"requests_per_minute", "Null sets no limit, as for the others."},
      {"tokens_per_minute", "Input and output together."}};
};
SUBLET_RECORD(TokenLimits, requests_per_minute, tokens_per_minute, request_bytes)

}  // namespace sublet::protocol
