#include "base/shape.hpp"

#include <algorithm>

#include <charconv>
#include <cmath>
#include "base/text.hpp"

namespace sublet::shapes {

std::string_view without_underscore(std::string_view name) {
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

std::string_view find_note(std::span<const Note> notes, std::string_view field) {
  const auto note = std::ranges::find(notes, field, &Note::field);
  return note == notes.end() ? "" : note->text;
}

Result<int64_t> parse_integer(std::string_view text, int64_t least, int64_t most) {
  const auto value = text::to_integer(text);
  if (value && *value >= least && *value <= most) return *value;
  return invalid("\"{}\" is not a whole number from {} to {}", text::printable(text), least, most);
}

Result<size_t> parse_choice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return found - choices.begin();
  const std::vector<std::string> names(choices.begin(), choices.end());
  return invalid("\"{}\" is not one of {}", text::printable(text), text::join(names, ", "));
}

Shape describe(const bool*) {
  return scalar<bool, [](bool value) { return value ? "true" : "false"; },
                [](std::string_view text) {
                  constexpr std::string_view kChoices[] = {"false", "true"};
                  return parse_choice(text, kChoices);
                }>(Shape::Kind::boolean);
}

Shape describe(const std::string*) {
  return scalar<std::string, [](const std::string& value) { return value; },
                [](std::string_view text) -> Result<std::string_view> {
                  if (text.contains('\0')) return invalid("text cannot hold a NUL character");
                  return text;
                }>(Shape::Kind::text);
}

Shape describe(const Time*) {
  return scalar<Time, &format_time, &parse_time>(Shape::Kind::time, "date-time");
}

Shape describe(const Duration*) {
  return scalar<Duration, &format_duration, &parse_duration>(Shape::Kind::text, "span");
}

Shape describe(const Eighths*) {
  return scalar<Eighths, [](Eighths value) { return value.text(); }, &Eighths::parse>(
      Shape::Kind::number);
}

Shape describe(const double*) {
  return scalar<double, [](double value) { return fmt::format("{}", value); },
                [](std::string_view text) -> Result<double> {
                  double value = 0;
                  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
                  if (error == std::errc() && end == text.end() && std::isfinite(value))
                    return value;
                  return invalid("\"{}\" is not a number", text::printable(text));
                }>(Shape::Kind::number);
}

Shape describe(const RawJson*) {
  return scalar<RawJson, [](const RawJson& value) { return value.text; },
                [](std::string_view text) -> Result<RawJson> {
                  return RawJson{std::string(text)};
                }>(Shape::Kind::raw);
}

}  // namespace sublet::shapes
