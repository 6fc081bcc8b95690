// What the gateway reads from clients and from engines. The tree parser stands in for the other
// side, which must read in the gateway's output what the gateway meant.
#include "base/json.hpp"
#include "base/text.hpp"
#include "fuzz/fuzzer.hpp"
#include "fuzz/inputs.hpp"
#include "gateway/replies.hpp"

namespace sublet::fuzz {
namespace {

using gateway::Operation;
using gateway::Prompt;
using Members = std::map<std::string, RawJson>;

void check_shaped(const Prompt& prompt, const protocol::Model& model, Members sent) {
  expect_same(sent["model"].text, json::quote(model.upstream_model), "the model is the engine's");
  for (const char* key : {"n_predict", "max_new_tokens", "id_slot", "priority", "lora_path"})
    expect_same(sent[key].text, "null", "an engine's own fields are kept from it");
  expect(sent["cache_salt"].text == "null" || sent["cache_salt"].text == "\"salt\"",
         "a client cannot choose its salt");
  expect((sent["stream"].text == "true") == prompt.stream, "both expect a stream, or neither");
  expect(json::parse<int64_t>(sent["n"].text).value_or(1) <= prompt.choices,
         "every choice is held for");
  bool is_limited = false;
  for (const char* key : {"max_tokens", "max_completion_tokens", "max_output_tokens"}) {
    if (sent[key].text == "null") continue;
    expect_same(sent[key].text, std::to_string(*prompt.limit), "the limit is the one held for");
    is_limited = true;
  }
  expect(is_limited == (prompt.operation != Operation::embeddings), "output has a limit");
  expect(json::canonical(prompt.text()) && json::canonical(gateway::settings_in(prompt.body)),
         "the prompt and the settings are each JSON");
}

const Fuzzer kGatewayRequests("gateway_requests", 10000, [](std::string_view input) {
  const protocol::Model model{.name = "public",
                              .engine = static_cast<protocol::Engine>(input.size() % 5),
                              .default_output_tokens = 100,
                              .upstream_model = "upstream"};
  for (const Operation operation :
       {Operation::chat, Operation::completions, Operation::embeddings, Operation::responses}) {
    auto prompt = Prompt::read(operation, input);
    if (!prompt || !prompt->finish(model, "salt")) continue;
    const protocol::TokenCounts most = prompt->worst_case(model);
    expect(*prompt->limit < model.context_tokens && most.output_tokens >= *prompt->limit &&
               prompt->likely_input_tokens >= 0 && prompt->likely_input_tokens <= most.input_tokens,
           "the hold covers the request");
    if (!json::canonical(input)) continue;
    const auto sent = json::parse<Members>(prompt->body);
    expect(sent.has_value(), "JSON stays JSON");
    check_shaped(*prompt, model, *sent);
  }
});

// The first byte of an input says what was asked of the engine. The letters from @ to _ cover it.
Prompt take_prompt(std::string_view& input) {
  const unsigned bits = take_byte(input);
  return {.operation = (bits & 1) != 0 ? Operation::responses : Operation::chat,
          .model = "public",
          .wishes = {(bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0},
          .limit = 100,
          .prompts = (bits & 16) != 0 ? 2 : 1,
          .choices = (bits & 16) != 0 ? 2 : 1,
          .likely_input_tokens = 10};
}

void check_counts(const protocol::TokenCounts& counts) {
  expect(counts.requests >= 0 && counts.requests <= 1 && counts.cached_tokens >= 0 &&
             counts.cached_tokens <= counts.input_tokens && counts.output_tokens >= 0 &&
             counts.input_tokens + counts.output_tokens <= 10'000'000'000,
         "the counts can be billed");
}

const Fuzzer kGatewayReplies("gateway_replies", 10000, [](std::string_view input) {
  const Prompt prompt = take_prompt(input);
  expect(json::parse<Members>(gateway::pass_error(500, input)).has_value(), "an error is JSON");
  std::string out;
  const auto counts = gateway::pass_reply(prompt, input, out);
  if (counts) check_counts(*counts);
  auto given = json::parse<Members>(input);
  if (!given) return;
  auto passed = json::parse<Members>(out);
  expect(counts && passed, "an object is passed on as one");
  given->erase("model");
  passed->erase("model");
  expect_same(json::print(*passed), json::print(*given), "only the model's name changes");
});

std::string events_from(const Prompt& prompt, const Pieces& pieces) {
  gateway::EventFilter filter(prompt);
  std::string out, held;
  for (const std::string_view piece : pieces) {
    if (filter.end() != gateway::EventFilter::End::none) break;
    filter.read(held += piece, out);
    expect(out.empty() || out.ends_with("\n\n"), "only whole events are sent");
  }
  if (filter.end() == gateway::EventFilter::End::none) filter.break_off("it stopped", out);
  expect(filter.end() != gateway::EventFilter::End::none, "a stream has an end");
  expect(!out.contains('\r'), "a client ends its lines where the gateway does");
  for (const std::string_view line : text::split(out, '\n')) {
    expect(line.empty() || line.starts_with("event: ") || line == "data: [DONE]" ||
               (line.starts_with("data: {") && line.ends_with('}')),
           "each line is a part of an event");
  }
  check_counts(filter.counts());
  return out + json::print(filter.counts());
}

const Fuzzer kGatewayEvents("gateway_events", 8000, [](std::string_view input) {
  const Prompt prompt = take_prompt(input);
  expect_same(events_from(prompt, {input}), events_from(prompt, in_pieces(input)),
              "pieces read as the whole does");
});

}  // namespace
}  // namespace sublet::fuzz
