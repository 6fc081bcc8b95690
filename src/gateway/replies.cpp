#include "gateway/replies.hpp"

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "protocol/openai.hpp"

namespace sublet::gateway {
namespace {

using protocol::TokenCounts;

// A dedicated endpoint's engine is its tenant's, and may say anything.
int64_t count_in(std::string_view value) {
  return std::clamp<int64_t>(json::as_integer(value).value_or(0), 0, 1'000'000'000);
}

// Every other detail is part of one of these three, and is not charged again.
std::optional<TokenCounts> read_usage(std::string_view usage) {
  TokenCounts counts{.requests = 1};
  bool is_given = false;
  for (json::Cursor member(usage); member.next();) {
    if (member.key == "prompt_tokens" || member.key == "input_tokens") {
      counts.input_tokens = std::max(counts.input_tokens, count_in(member.value));
      is_given = true;
    } else if (member.key == "completion_tokens" || member.key == "output_tokens") {
      counts.output_tokens = std::max(counts.output_tokens, count_in(member.value));
    } else if (member.key == "prompt_tokens_details" || member.key == "input_tokens_details") {
      counts.cached_tokens =
          std::max(counts.cached_tokens, count_in(json::member_of(member.value, "cached_tokens")));
    }
  }
  counts.cached_tokens = std::min(counts.cached_tokens, counts.input_tokens);
  return is_given ? std::optional(counts) : std::nullopt;
}

// llama.cpp's running counts.
TokenCounts read_timings(std::string_view timings) {
  const int64_t cached = count_in(json::member_of(timings, "cache_n"));
  return {1, cached + count_in(json::member_of(timings, "prompt_n")), cached,
          count_in(json::member_of(timings, "predicted_n"))};
}

// A model's name needs no escapes.
void add_member(std::string& out, const json::Cursor& member, std::string_view model) {
  if (out.back() != '{') out += ',';
  if (member.key == "model") {
    out.append(R"("model":")").append(model) += '"';
  } else {
    out += member.whole;
  }
}

// Returns the object's `usage`, or nothing if it is not an object.
std::optional<std::string_view> copy_renamed(std::string_view object, std::string_view model,
                                             std::string& out) {
  std::string_view usage;
  json::Cursor member(object);
  for (out += '{'; member.is_object() && member.next();) {
    if (member.key == "usage") usage = member.value;
    add_member(out, member, model);
  }
  out += '}';
  return member.was_sound() ? std::optional(usage) : std::nullopt;
}

std::string_view first_of(std::string_view list) {
  json::Cursor element(list);
  return element.next() ? element.value : "";
}

// A chat's first chunk may only name the speaker.
bool has_text(std::string_view choices) {
  const std::string_view choice = first_of(choices), delta = json::member_of(choice, "delta");
  return json::member_of(choice, "text").size() > 2 || json::member_of(delta, "content").size() > 2;
}

}  // namespace

std::optional<TokenCounts> pass_reply(const Prompt& prompt, std::string_view reply,
                                      std::string& out) {
  const auto usage = copy_renamed(reply, prompt.model, out);
  if (!usage) return std::nullopt;
  if (const auto counts = read_usage(*usage)) return counts;
  const std::string_view choice = first_of(json::member_of(reply, "choices"));
  const size_t written = json::member_of(choice, "text").size() +
                         json::member_of(json::member_of(choice, "message"), "content").size();
  return TokenCounts{1, prompt.likely_input_tokens, 0,
                     std::min(static_cast<int64_t>(written) / 5, *prompt.limit), 1};
}

std::string pass_error(int status, std::string_view reply) {
  const std::string_view nested = json::member_of(reply, "error");
  const std::string_view error = nested.starts_with('{') ? nested : reply;
  const auto text_of = [&](std::string_view key) {
    return json::as_text(json::member_of(error, key));
  };
  const std::string message =
      text_of("message")
          .or_else([&] { return text_of("error"); })
          .or_else([&] { return text_of("detail"); })
          .value_or(fmt::format("the model's engine answered with status {}", status));
  protocol::OpenAiProblem problem = protocol::openai_problem(status, text_of("code").value_or(""),
                                                             text::printable(message, 2000));
  problem.error.param = text_of("param");
  return json::print(problem);
}

std::string error_body(const net::Refusal& refusal) {
  return json::print(protocol::openai_problem(refusal.status, refusal.code, refusal.detail));
}

void EventFilter::read(std::string& bytes, std::string& out) {
  std::string_view left = bytes;
  for (size_t end = 0; end_ == End::none && (end = left.find('\n', std::exchange(scanned_, 0))) !=
                                                std::string_view::npos;) {
    const std::string_view line = left.substr(0, end);
    read_line(line.ends_with('\r') ? line.substr(0, end - 1) : line, out);
    left.remove_prefix(end + 1);
  }
  bytes.erase(0, bytes.size() - left.size());
  scanned_ = bytes.size();
  if (end_ == End::none && bytes.size() + data_.size() > kMostEventBytes)
    break_off("the model's engine sent an event of over " + describe_size(kMostEventBytes), out);
}

void EventFilter::read_line(std::string_view line, std::string& out) {
  const auto value_after = [&](std::string_view field) {
    line.remove_prefix(field.size());
    return line.starts_with(' ') ? line.substr(1) : line;
  };
  if (line.starts_with("data:")) {
    // Between the lines of one JSON document, a space does as well as a line end.
    const size_t start = data_.size();
    data_.append(data_.empty() ? "" : " ").append(value_after("data:"));
    // A client would end the line at a lone carriage return, and read the rest as another field.
    for (size_t at = start; (at = data_.find('\r', at)) != std::string::npos;) data_[at] = ' ';
  } else if (line.starts_with("event:")) {
    name_ = text::printable(value_after("event:"));
  } else if (line.starts_with("error:")) {
    fail_with(value_after("error:"), out);
  } else if (line.empty()) {
    if (data_ == "[DONE]") {
      complete(out);
    } else if (!data_.empty()) {
      prompt_.operation == Operation::responses ? pass_response_event(out) : pass_chunk(out);
    }
    data_.clear();
    name_.clear();
  }
}

void EventFilter::pass_chunk(std::string& out) {
  const size_t start = out.size();
  std::string_view choices, usage, timings, error;
  out += "data: {";
  json::Cursor member(data_);
  while (member.is_object() && member.next()) {
    if (member.key == "choices") choices = member.value;
    if (member.key == "error") error = member.value;
    if (member.key == "timings") {
      timings_ = timings = member.value;
      if (!prompt_.wishes.timings) continue;
    }
    if (member.key != "usage") {
      add_member(out, member, prompt_.model);
    } else if (member.value != "null") {
      usage = member.value;
    }
  }
  const bool has_choices = choices.contains('{'), is_totals = !has_choices && !usage.empty();
  if (!usage.empty()) usage_ = usage;
  if (!member.was_sound() || (!error.empty() && error != "null")) {
    out.resize(start);
    return fail_with(data_, out);
  }
  if (has_choices && (chunks_++ > 0 || has_text(choices))) ++outputs_;
  if (has_choices && prompt_.choices * prompt_.prompts > 1) note_choice(choices, usage, timings);
  has_totals_ |= is_totals;
  if (is_totals && !prompt_.wishes.usage) return out.resize(start);
  if (prompt_.wishes.usage) {
    const bool is_shown = is_totals || (prompt_.wishes.running_usage && !usage.empty());
    out.append(out.back() == '{' ? "\"usage\":" : ",\"usage\":").append(is_shown ? usage : "null");
  }
  out += "}\n\n";
}

// An engine's running counts are for the one choice that a chunk carries.
void EventFilter::note_choice(std::string_view choices, std::string_view usage,
                              std::string_view timings) {
  const int64_t index = count_in(json::member_of(first_of(choices), "index"));
  if (index >= prompt_.choices * prompt_.prompts || (usage.empty() && timings.empty())) return;
  of_choices_[index] = read_usage(usage).value_or(read_timings(timings));
}

void EventFilter::pass_response_event(std::string& out) {
  const size_t start = out.size();
  if (!name_.empty()) out.append("event: ").append(name_) += '\n';
  out += "data: {";
  std::string_view type;
  json::Cursor member(data_);
  while (member.is_object() && member.next()) {
    if (member.key == "type") type = member.value;
    if (member.key == "error" && member.value != "null") type = "\"error\"";
    if (member.key == "timings") {
      timings_ = member.value;
    } else if (member.key == "response" && member.value.starts_with('{')) {
      out += out.back() == '{' ? "\"response\":" : ",\"response\":";
      const std::string_view usage = copy_renamed(member.value, prompt_.model, out).value_or("");
      if (usage.starts_with('{')) usage_ = usage;
    } else {
      add_member(out, member, prompt_.model);
    }
  }
  if (!member.was_sound() || type == "\"error\"") {
    out.resize(start);
    return fail_with(data_, out);
  }
  out += "}\n\n";
  if (type.ends_with(".delta\"")) ++outputs_;
  if (type == "\"response.failed\"") end_ = End::failed;
  if (type == "\"response.completed\"" || type == "\"response.incomplete\"") end_ = End::completed;
  has_totals_ = end_ != End::none && !usage_.empty();
}

void EventFilter::complete(std::string& out) {
  end_ = End::completed;
  if (prompt_.operation == Operation::responses) return;
  if (const TokenCounts used = counts(); prompt_.wishes.usage && !has_totals_) {
    out += fmt::format(
        R"(data: {{"object":"{}","model":"{}","choices":[],"usage":{{"prompt_tokens":{},)"
        R"("completion_tokens":{},"total_tokens":{},"prompt_tokens_details":{{"cached_tokens":{}}}}}}})"
        "\n\n",
        prompt_.operation == Operation::chat ? "chat.completion.chunk" : "text_completion",
        prompt_.model, used.input_tokens, used.output_tokens,
        used.input_tokens + used.output_tokens, used.cached_tokens);
  }
  out += "data: [DONE]\n\n";
}

void EventFilter::fail_with(std::string_view error, std::string& out) {
  end_ = End::failed;
  const std::string body = pass_error(502, error);
  out += prompt_.operation == Operation::responses
             ? fmt::format("event: error\ndata: {{\"type\":\"error\",{}\n\n", body.substr(1))
             : fmt::format("data: {}\n\n", body);
}

void EventFilter::break_off(std::string_view why, std::string& out) {
  if (has_totals_) return complete(out);
  fail_with(error_body({502, "upstream_failed", std::string(why)}), out);
}

TokenCounts EventFilter::counts() const {
  if (!has_begun() && !has_totals_) return {};
  const auto reported = read_usage(usage_);
  TokenCounts summed;
  int64_t last_prompt = -1;
  for (const auto& [index, each] : of_choices_) {
    const bool is_new_prompt =
        std::exchange(last_prompt, index / prompt_.choices) != index / prompt_.choices;
    summed += is_new_prompt ? each : TokenCounts{.output_tokens = each.output_tokens};
    summed.requests = 1;
  }
  if (summed.output_tokens > reported.value_or(TokenCounts()).output_tokens) return summed;
  if (reported) return *reported;
  if (!timings_.empty()) return read_timings(timings_);
  return {1, prompt_.likely_input_tokens, 0,
          std::min(outputs_, *prompt_.limit * prompt_.choices * prompt_.prompts), 1};
}

}  // namespace sublet::gateway
