#include "base/ids.hpp"

#include "base/text.hpp"

namespace sublet {
namespace {

constexpr int kTimeDigits = 9;
constexpr size_t kRandomDigits = 11;

}  // namespace

std::string make_id(std::string_view prefix, Time now, Random& random) {
  std::string id = fmt::format("{}-", prefix);
  for (int digit = kTimeDigits - 1; digit >= 0; --digit) {
    id += crypto::kBase32[now.time_since_epoch().count() >> (5 * digit) & 31];
  }
  return id + random.token(kRandomDigits);
}

Result<> check_id(std::string_view prefix, std::string_view text) {
  const size_t digits = prefix.size() + 1;
  if (text.size() == digits + kTimeDigits + kRandomDigits && text.starts_with(prefix) &&
      text[prefix.size()] == '-' &&
      text.find_first_not_of(crypto::kBase32, digits) == std::string_view::npos) {
    return {};
  }
  return invalid("\"{}\" is not an id of the form {}-...", text::printable(text), prefix);
}

Result<> check_slug(std::string_view text) {
  if (text.size() <= 63 && text::is_word(text, "-_.") && text::is_word(text.substr(0, 1))) {
    return {};
  }
  return invalid(
      "\"{}\" cannot be used; use up to 63 letters, digits, dots, dashes and underscores, "
      "starting with a letter or digit",
      text::printable(text));
}

Result<> check_label(std::string_view text) {
  if (!text::trim(text).empty() && text.size() <= 200 && text::printable(text) == text) return {};
  return invalid("a name has 1 to 200 bytes and no control characters");
}

Result<> check_prose(std::string_view text, size_t most_bytes) {
  if (text::trim(text).empty()) return invalid("write something");
  if (text.size() > most_bytes)
    return invalid("this is {} bytes, and the most is {}", text.size(), most_bytes);
  if (text::to_valid_utf8(text) != text) return invalid("this is not plain text");
  return {};
}

}  // namespace sublet
