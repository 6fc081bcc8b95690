#include "gateway/shaping.hpp"

#include <charconv>

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"

namespace sublet::gateway {
namespace {

using protocol::Engine;

constexpr std::string_view kPaths[] = {"chat/completions", "completions", "embeddings",
                                       "responses"};
constexpr std::string_view kPromptKeys[] = {"messages", "prompt", "input", "input"};
constexpr int64_t kMostChoices = 128, kMostPrompts = 2048;
// A malformed body is parsed again to say where the fault is, unless it is longer than this.
constexpr size_t kMostExplained = 64 * kKiB;
// What a chat template may add to a prompt.
constexpr int64_t kTemplateTokens = 256;

// Engines' own fields that would lift the token limit, hide the counts, reach into other tenants'
// work, or have the engine call an address.
constexpr std::string_view kForbidden[] = {"n_predict",
                                           "n_cmpl",
                                           "max_new_tokens",
                                           "response_fields",
                                           "id_slot",
                                           "priority",
                                           "rid",
                                           "request_id",
                                           "session_params",
                                           "kv_transfer_params",
                                           "bootstrap_host",
                                           "image_data",
                                           "audio_data",
                                           "video_data",
                                           "custom_logit_processor",
                                           "lora_path",
                                           "prompt_embeds",
                                           "chat_template"};
constexpr std::string_view kNeedStorage[] = {"previous_response_id", "conversation", "background"};

template <class... Args>
std::unexpected<net::Refusal> bad(std::string_view code, fmt::format_string<Args...> detail,
                                  Args&&... args) {
  return std::unexpected(
      net::Refusal{400, std::string(code), fmt::format(detail, std::forward<Args>(args)...)});
}

// As the engine will read it.
std::string_view plain_key(const json::Cursor& member, std::string& storage) {
  if (!member.key.contains('\\')) return member.key;
  return storage = json::as_text(member.whole.substr(0, member.key.size() + 2)).value_or("");
}

void find_media(std::string_view text, Prompt& prompt) {
  json::each_text_member(text, [&](std::string_view quoted, std::string_view value) {
    const std::string key = json::as_text(quoted).value_or("");
    const bool may_be_url =
        key == "url" || key.ends_with("_url") || key == "image" || key == "video" || key == "audio";
    if (may_be_url || key == "data" || key == "file_data") prompt.media_bytes += value.size();
    prompt.has_remote_media |= may_be_url && !value.starts_with("\"data:");
  });
}

Checked<> read_text(std::string_view key, std::string_view value, Prompt& prompt) {
  if (prompt.text_size > 0) return bad("invalid_value", "{}: it is given twice", key);
  const bool is_list = value.starts_with('[');
  if (!is_list && (prompt.operation == Operation::chat || !value.starts_with('"')))
    return bad("wrong_type", "{}: expected a list{}", key,
               prompt.operation == Operation::chat ? "" : " or a string");
  prompt.text_at = prompt.body.size() - value.size() - 1;
  prompt.text_size = value.size();
  if (is_list) find_media(value, prompt);
  if (!is_list || prompt.operation == Operation::chat || prompt.operation == Operation::responses)
    return {};
  // A list of numbers is one prompt's tokens.
  int64_t count = 0;
  for (json::Cursor each(value); each.next();) count += json::as_integer(each.value) ? 0 : 1;
  prompt.prompts = std::max<int64_t>(count, 1);
  if (count <= kMostPrompts) return {};
  return bad("invalid_value", "{}: give at most {} in one request", key, kMostPrompts);
}

Checked<int64_t> read_count(std::string_view key, std::string_view value, int64_t most) {
  const auto count = json::as_integer(value);
  if (count && *count >= 1 && *count <= most) return *count;
  return bad("invalid_value", "{}: use a whole number from 1 to {}", key, most);
}

// An engine runs its built-in tools itself, from inside the operator's network.
Checked<> check_tools(std::string_view tools) {
  for (json::Cursor tool(tools); tool.next();) {
    std::string storage;
    for (json::Cursor member(tool.value); member.next();) {
      if (plain_key(member, storage) == "type" && member.value != "\"function\"" &&
          member.value != "\"custom\"")
        return bad("unsupported_parameter", "tools: only function and custom tools can be used");
    }
  }
  return {};
}

// Returns whether the member is passed on.
Checked<bool> read_member(std::string_view key, std::string_view value, Prompt& prompt) {
  const bool is_null = value == "null";
  if (key == "model") {
    prompt.model = json::as_text(value).value_or("");
  } else if (key == "stream") {
    if (!is_null && value != "true" && value != "false")
      return bad("wrong_type", "stream: expected true or false");
    prompt.stream = value == "true";
  } else if (key == "max_tokens" || key == "max_completion_tokens" || key == "max_output_tokens") {
    if (is_null) return false;
    prompt.limit =
        std::min(prompt.limit.value_or(INT64_MAX), TRY(read_count(key, value, 100'000'000)));
    prompt.has_newer_limit |= key == "max_completion_tokens";
  } else if (key == "stream_options") {
    prompt.wishes.usage = json::member_of(value, "include_usage") == "true";
    prompt.wishes.running_usage = json::member_of(value, "continuous_usage_stats") == "true";
  } else if (key == "timings_per_token") {
    prompt.wishes.timings = value == "true";
  } else if (key == "service_tier") {
    if (value == "\"priority\"") prompt.tier = protocol::Tier::priority;
    if (value == "\"flex\"") prompt.tier = protocol::Tier::flex;
  } else if (key != "cache_salt" && key != "store") {
    if (is_null) return true;
    if (key == "n" || key == "best_of")
      prompt.choices = std::max(prompt.choices, TRY(read_count(key, value, kMostChoices)));
    if (key == "tools" && prompt.operation == Operation::responses) TRY(check_tools(value));
    if (std::ranges::count(kForbidden, key) > 0)
      return bad("unsupported_parameter", "{}: this field of the engine's cannot be used here",
                 key);
    if (value != "false" && std::ranges::count(kNeedStorage, key) > 0)
      return bad("unsupported_parameter",
                 "{}: responses are never stored, so send the whole conversation each time", key);
    return true;
  }
  return false;
}

void add_count(std::string& body, std::string_view opening, int64_t count) {
  std::array<char, 20> digits{};
  body.append(opening).append(digits.data(),
                              std::to_chars(digits.begin(), digits.end(), count).ptr);
  body += ',';
}

void add_limit(Prompt& prompt, Engine engine) {
  if (prompt.operation == Operation::responses) {
    add_count(prompt.body, R"("store":false,"max_output_tokens":)", *prompt.limit);
    return;
  }
  // Not every engine knows the newer name.
  const bool newer = prompt.has_newer_limit && prompt.operation == Operation::chat;
  if (newer) add_count(prompt.body, R"("max_completion_tokens":)", *prompt.limit);
  if (!newer || engine != Engine::plain) add_count(prompt.body, R"("max_tokens":)", *prompt.limit);
}

// Running counts are what a dropped stream is billed by.
void add_stream_options(Prompt& prompt, Engine engine) {
  prompt.body += R"("stream":true,)";
  if (engine == Engine::any || engine == Engine::llama_cpp)
    prompt.body += R"("timings_per_token":true,)";
  if (prompt.operation == Operation::responses) return;
  prompt.body += engine == Engine::plain || engine == Engine::llama_cpp
                     ? R"("stream_options":{"include_usage":true},)"
                     : R"("stream_options":{"include_usage":true,"continuous_usage_stats":true},)";
}

}  // namespace

std::string_view path_of(Operation operation) { return kPaths[static_cast<size_t>(operation)]; }

std::optional<Operation> operation_at(std::string_view path) {
  const auto* found = std::ranges::find(kPaths, path);
  if (found == std::end(kPaths)) return std::nullopt;
  return static_cast<Operation>(found - kPaths);
}

Checked<Prompt> Prompt::read(Operation operation, std::string_view body) {
  const std::string_view text_key = kPromptKeys[static_cast<size_t>(operation)];
  Prompt prompt{.operation = operation};
  prompt.body.reserve(body.size() + 256);
  prompt.body += '{';
  std::string storage;
  json::Cursor member(body.starts_with("\xEF\xBB\xBF") ? body.substr(3) : body);
  while (member.is_object() && member.next()) {
    const std::string_view key = plain_key(member, storage);
    if (key != text_key && !TRY(read_member(key, member.value, prompt))) continue;
    prompt.body.append(member.whole) += ',';
    if (key == text_key) {
      TRY(read_text(key, member.value, prompt));
    } else if (key == "messages" || key == "input" || key == "prompt") {
      return bad("unsupported_parameter", "{}: this endpoint takes `{}`", key, text_key);
    }
  }
  if (!member.was_sound()) {
    const auto parsed = json::canonical(body.size() > kMostExplained ? "0" : body);
    return bad("malformed_json", "{}",
               parsed ? "the body must be a JSON object, and well formed" : parsed.error().detail);
  }
  if (prompt.model.empty()) return bad("missing_field", "model: give the name of one");
  if (prompt.text_size == 0) return bad("missing_field", "{}: this field is required", text_key);
  if (prompt.stream && prompt.choices * prompt.prompts > kMostChoices)
    return bad("invalid_value", "stream: a stream has at most {} choices, over all its prompts",
               kMostChoices);
  if (prompt.stream && operation == Operation::embeddings)
    return bad("invalid_value", "stream: embeddings are not streamed");
  return prompt;
}

Checked<> Prompt::finish(const protocol::Model& spec, std::string_view cache_salt) {
  if (has_remote_media && !spec.allow_remote_media)
    return bad("remote_media", "this model fetches no URLs; send media as a data: URL");
  if (limit >= spec.context_tokens)
    return bad("context_length_exceeded", "max_tokens: {} has a context of {} tokens in all",
               spec.name, spec.context_tokens);
  if (tier == protocol::Tier::priority && spec.priority_surcharge == Percent() && !spec.project)
    tier = protocol::Tier::standard;
  likely_input_tokens = std::min(static_cast<int64_t>(body.size() - media_bytes + 4) / 5,
                                 spec.context_tokens * prompts);
  if (operation == Operation::embeddings) {
    limit = 0;
  } else {
    limit = limit.value_or(spec.default_output_tokens);
    add_limit(*this, spec.engine);
    if (stream) add_stream_options(*this, spec.engine);
    // llama.cpp has no salt, so only a model with one customer may keep prompts between requests.
    if (spec.engine == Engine::llama_cpp && !spec.org) body += R"("cache_prompt":false,)";
    if (spec.engine != Engine::llama_cpp && spec.engine != Engine::plain)
      body.append(R"("cache_salt":")").append(cache_salt) += "\",";
  }
  body.append(R"("model":)").append(json::quote(spec.upstream_model)) += '}';
  return {};
}

// A token is at least a byte. A small picture can be many, so with media it is the whole context.
protocol::TokenCounts Prompt::worst_case(const protocol::Model& spec) const {
  const int64_t fits = spec.context_tokens * prompts;
  return {.input_tokens =
              media_bytes > 0 ? fits : std::min(std::ssize(body) + kTemplateTokens * prompts, fits),
          .output_tokens = *limit * choices * prompts};
}

std::string settings_in(std::string_view body) {
  std::string settings = "{";
  for (json::Cursor member(body); member.next();) {
    if (std::ranges::count(kPromptKeys, member.key) > 0 || member.key == "cache_salt" ||
        member.key == "instructions")
      continue;
    settings.append(settings.size() > 1 ? "," : "").append(member.whole);
  }
  return settings + "}";
}

}  // namespace sublet::gateway
