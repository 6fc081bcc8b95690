#include "base/json_view.hpp"

#include <charconv>
#include <cstring>

#include "base/json.hpp"

namespace sublet::json {
namespace {

// Tools' schemas nest far more deeply than Sublet's own documents.
constexpr int kMostViewedNesting = 200;

// Each of these returns where its piece ends, or null if it is malformed.
using Place = const char*;

Place skip_space(Place at, Place end) {
  while (at != end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) ++at;
  return at;
}

Place skip_string(Place at, Place end) {
  if (at == end || *at != '"') return nullptr;
  for (++at;; ++at) {
    at = static_cast<Place>(std::memchr(at, '"', end - at));
    if (at == nullptr) return nullptr;
    Place before = at;
    while (before[-1] == '\\') --before;
    if ((at - before) % 2 == 0) return at + 1;
  }
}

Place skip_digits(Place at, Place end) {
  const Place first = at;
  while (at != end && *at >= '0' && *at <= '9') ++at;
  return at == first ? nullptr : at;
}

Place skip_number(Place at, Place end) {
  if (*at == '-') ++at;
  at = at != end && *at == '0' ? at + 1 : skip_digits(at, end);
  if (at != nullptr && at != end && *at == '.') at = skip_digits(at + 1, end);
  if (at == nullptr || at == end || (*at != 'e' && *at != 'E')) return at;
  ++at;
  if (at != end && (*at == '+' || *at == '-')) ++at;
  return skip_digits(at, end);
}

Place skip_word(Place at, Place end, std::string_view word) {
  return std::string_view(at, end).starts_with(word) ? at + word.size() : nullptr;
}

Place skip_colon(Place at, Place end) {
  if (at != nullptr) at = skip_space(at, end);
  return at != nullptr && at != end && *at == ':' ? skip_space(at + 1, end) : nullptr;
}

Place skip_value(Place at, Place end, int depth) {
  if (at == nullptr || at == end) return nullptr;
  if (*at == '"') return skip_string(at, end);
  if (*at == 'n') return skip_word(at, end, "null");
  if (*at == 't') return skip_word(at, end, "true");
  if (*at == 'f') return skip_word(at, end, "false");
  if (*at != '{' && *at != '[') return skip_number(at, end);
  if (depth == kMostViewedNesting) return nullptr;
  const char closer = *at == '{' ? '}' : ']';
  at = skip_space(at + 1, end);
  if (at != end && *at == closer) return at + 1;
  for (;; at = skip_space(at + 1, end)) {
    if (closer == '}') at = skip_colon(skip_string(at, end), end);
    at = skip_value(at, end, depth + 1);
    if (at == nullptr) return nullptr;
    at = skip_space(at, end);
    if (at == end || *at != ',') return at != end && *at == closer ? at + 1 : nullptr;
  }
}

}  // namespace

Cursor::Cursor(std::string_view text)
    : at_(skip_space(text.begin(), text.end())), end_(text.end()) {
  if (at_ == end_ || (*at_ != '{' && *at_ != '[')) {
    state_ = State::broken;
  } else {
    closer_ = *at_++ == '{' ? '}' : ']';
  }
}

bool Cursor::next() {
  if (state_ > State::later) return false;
  const State before = std::exchange(state_, State::broken);
  Place at = skip_space(at_, end_);
  if (at == end_) return false;
  if (*at == closer_) {
    if (skip_space(at + 1, end_) == end_) state_ = State::ended;
    return false;
  }
  if (before == State::later) {
    if (*at != ',') return false;
    at = skip_space(at + 1, end_);
  }
  const Place first = at;
  if (is_object()) {
    at = skip_string(at, end_);
    if (at != nullptr) key = {first + 1, at - 1};
    at = skip_colon(at, end_);
  }
  at_ = skip_value(at, end_, 1);
  if (at_ == nullptr) return false;
  value = {at, at_};
  whole = {first, at_};
  state_ = State::later;
  return true;
}

std::string_view member_of(std::string_view object, std::string_view key) {
  std::string_view found;
  for (Cursor member(object); member.next();) {
    if (member.key == key) found = member.value;
  }
  return found == "null" ? "" : found;
}

void each_text_member(std::string_view sound,
                      const std::function<void(std::string_view, std::string_view)>& visit) {
  const Place end = sound.end();
  for (Place at = sound.begin(); (at = std::find(at, end, '"')) != end;) {
    const Place key = std::exchange(at, skip_string(at, end)), value = skip_colon(at, end);
    if (at == nullptr) return;
    const Place value_end = value == nullptr ? nullptr : skip_string(value, end);
    if (value_end != nullptr) visit({key, std::exchange(at, value_end)}, {value, value_end});
  }
}

std::optional<int64_t> as_integer(std::string_view value) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  const std::string_view rest(end, value.end());
  if (error != std::errc() || !(rest.empty() || rest == ".0")) return std::nullopt;
  return number;
}

std::optional<std::string> as_text(std::string_view value) {
  if (value.size() < 2 || value.front() != '"') return std::nullopt;
  if (!value.contains('\\')) return std::string(value.substr(1, value.size() - 2));
  auto parsed = parse<std::string>(value);
  return parsed ? std::optional(*std::move(parsed)) : std::nullopt;
}

}  // namespace sublet::json
