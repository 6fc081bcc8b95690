// JSON that is walked in place, against the same text read into a tree.
#include "base/json.hpp"
#include "base/json_view.hpp"
#include "fuzz/fuzzer.hpp"

namespace sublet::fuzz {
namespace {

using TextMembers = std::vector<std::pair<std::string_view, std::string_view>>;

// Writes a sound value again from what cursors find in it.
std::string walked(std::string_view value, TextMembers& texts) {
  if (!value.starts_with('{') && !value.starts_with('[')) return std::string(value);
  json::Cursor member(value);
  std::string out;
  while (member.next()) {
    const std::string_view key = member.whole.substr(0, member.key.size() + 2);
    if (member.is_object() && member.value.starts_with('"')) texts.emplace_back(key, member.value);
    out += out.empty() ? "" : ",";
    if (member.is_object()) out.append(key) += ':';
    out += walked(member.value, texts);
  }
  expect(member.was_sound(), "what the tree takes, a cursor takes");
  return member.is_object() ? "{" + out + "}" : "[" + out + "]";
}

void check_scalar(std::string_view value) {
  if (const auto text = json::parse<std::string>(value))
    expect(json::as_text(value) == *text, "both read the same text");
  const auto viewed = json::as_integer(value);
  if (const auto number = json::parse<int64_t>(value); viewed && number && !value.contains('.'))
    expect(*viewed == *number, "both read the same number");
}

// A cursor does not look inside strings, nests more deeply, and takes numbers of any size.
bool has_only_grammar_to_fault(std::string_view input, const Error& error) {
  return std::ranges::all_of(input, [](char c) { return c >= ' ' && c <= '~' && c != '\\'; }) &&
         !error.detail.contains("nested") && !error.detail.contains("exponent") &&
         !error.detail.contains("too large");
}

const Fuzzer kJson("json", 15000, [](std::string_view input) {
  expect(json::canonical(json::quote(input)).has_value(), "any bytes can be quoted");
  json::Cursor member(input);
  const auto tree = json::canonical(input);
  while (member.next()) {
    if (tree) check_scalar(member.value);
  }
  TextMembers found, texts;
  json::each_text_member(input, [&](auto key, auto value) { found.emplace_back(key, value); });
  if (!tree) {
    expect_fit_to_show(tree.error());
    expect(!member.was_sound() || !has_only_grammar_to_fault(input, tree.error()),
           "what the tree refuses, a cursor refuses");
    return;
  }
  const auto again = json::canonical(tree->text);
  const auto laid_out = json::canonical(json::indent(tree->text));
  expect(again && laid_out && again->text == laid_out->text, "what is printed is JSON");
  if (!tree->text.starts_with('{') && !tree->text.starts_with('[')) return;
  const auto rewritten = json::canonical(walked(input.substr(input.find_first_of("{[")), texts));
  expect_same(rewritten.value_or(RawJson()).text, tree->text, "both find the same members");
  expect(found == texts, "one pass finds every member that is text");
});

}  // namespace
}  // namespace sublet::fuzz
