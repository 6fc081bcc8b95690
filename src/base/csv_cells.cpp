#include "base/csv_cells.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace sublet::csv {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr size_t kNone = std::string_view::npos;

std::string with_plain_spaces(std::string_view cell) {
  std::string plain(cell);
  for (const std::string_view space : {"\u00A0", "\u202F", "\u2009"}) {
    for (size_t at = plain.find(space); at != kNone; at = plain.find(space))
      plain.replace(at, space.size(), " ");
  }
  return plain;
}

// A number, and what stands before and after it.
struct Parts {
  std::string number;
  std::string around;
};

Parts parts_of(std::string_view cell) {
  std::string plain = with_plain_spaces(cell);
  if (const size_t at = plain.find("\u2019"); at != kNone)
    return parts_of(plain.replace(at, 3, "'"));
  size_t first = plain.find_first_of(kDigits);
  if (first == kNone) return {"", plain};
  if (first > 0 && (plain[first - 1] == '.' || plain[first - 1] == ',') &&
      (first == 1 || !text::is_word(plain.substr(first - 2, 1))))
    --first;
  const size_t end = plain.find_last_of(kDigits) + 1;
  std::string around = plain.substr(0, first) + plain.substr(end);
  std::erase(around, ' ');
  return {plain.substr(first, end - first), around};
}

std::optional<DecimalMark> mark_shown_by(std::string_view number) {
  const size_t last = number.find_last_of(".,");
  if (last == kNone) return std::nullopt;
  const bool is_point = number[last] == '.';
  if (number.find(number[last]) != last) return is_point ? DecimalMark::comma : DecimalMark::point;
  const bool could_group = number.size() - last == 4 && last >= 1 && last <= 3 &&
                           number[0] != '0' && number.find_first_not_of(kDigits) == last &&
                           number.find_last_not_of(kDigits) == last;
  if (could_group) return std::nullopt;
  return is_point ? DecimalMark::point : DecimalMark::comma;
}

// Groups have three digits; or in India two, before the last.
std::optional<std::string> ungrouped(std::string_view whole, char separator) {
  std::string spaced(whole), digits;
  std::ranges::replace_if(spaced, [&](char c) { return c == separator || c == '\''; }, ' ');
  const auto groups = text::split(spaced, ' ');
  for (size_t index = 0; index < groups.size(); ++index) {
    const size_t least = index == 0 ? 1 : index + 1 == groups.size() ? 3 : 2;
    if (groups.size() > 1 && (groups[index].size() < least || groups[index].size() > 3))
      return std::nullopt;
    digits += groups[index];
  }
  return digits.empty() ? "0" : digits;
}

Result<Money> value_of(std::string_view cell, std::string_view number, const Habits& habits) {
  const auto refuse = [&](std::string_view why) {
    return invalid("\"{}\" {}", text::printable(cell, 40), why);
  };
  if (cell.starts_with('#')) return refuse("is a spreadsheet's error, and not a number");
  if (number.empty()) return refuse("is not a number");
  const size_t exponent_at = std::min(number.find_first_of("eE"), number.size());
  const std::string_view power = number.substr(std::min(exponent_at + 1, number.size()));
  const auto exponent =
      power.empty() ? 0 : text::to_integer(power.substr(power.starts_with('+') ? 1 : 0));
  const std::optional<DecimalMark> shown = mark_shown_by(number);
  if (!habits.decimal_mark && number.find_first_of(".,") != kNone)
    return refuse(
        "could be a fraction or thousands; write it with other decimals, or say which decimal mark "
        "the file has");
  if (shown && shown != habits.decimal_mark)
    return refuse(fmt::format("has a decimal {}, where the file has a {}", name_of(*shown),
                              name_of(*habits.decimal_mark)));

  const bool comma = habits.decimal_mark == DecimalMark::comma;
  const auto halves = text::split(number.substr(0, exponent_at), comma ? ',' : '.');
  const auto whole = ungrouped(halves[0], comma ? '.' : ',');
  if (!whole || halves.size() > 2 || !exponent || *exponent < -12 || *exponent > 12)
    return refuse("is not a number");
  // Spreadsheets print the noise of binary fractions, as in 2.3999999999999999.
  const std::string_view fraction = halves.size() == 2 ? halves[1] : "0";
  const auto value =
      Money::parse(fmt::format("{}.{}", *whole, fraction.substr(0, Money::kDecimals)));
  const int64_t scale = Money::of(1).count(static_cast<int>(std::abs(*exponent)));
  if (!value || fraction.find_first_not_of(kDigits) != kNone ||
      *value > Money::of(10'000'000'000'000 / (*exponent > 0 ? scale : 1)))
    return refuse("is not a number, or is too large");
  return (*exponent < 0 ? value->scaled(1, scale) : value->scaled(scale, 1))
      .rounded(fraction.size() > Money::kDecimals ? 10 : Money::kDecimals);
}

// The runs of digits and of letters.
std::vector<std::string> pieces_of(std::string_view date) {
  std::string spaced = text::lower(date);
  std::ranges::replace_if(spaced, [](char c) { return !text::is_word({&c, 1}); }, ' ');
  const auto words = text::words(spaced);
  return {words.begin(), words.end()};
}

std::optional<int64_t> month_named(std::string_view word) {
  const auto names = text::words(
      "january february march april may june july august september october november december");
  const auto found = std::ranges::find_if(
      names, [&](auto name) { return word.size() >= 3 && name.starts_with(word); });
  return found == names.end() ? std::nullopt : std::optional(found - names.begin() + 1);
}

}  // namespace

std::string trimmed(std::string_view cell) {
  return std::string(text::trim(with_plain_spaces(cell)));
}

std::string letters_of(std::string_view words) { return text::join(pieces_of(words), ""); }

bool is_currency(std::string_view mark, std::string_view currency) {
  constexpr std::pair<std::string_view, std::string_view> kSymbols[] = {
      {"$", "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP"},
      {"US$", "USD"},
      {"€", "EUR"},
      {"£", "GBP"},
      {"¥", "JPY CNY"},
      {"￥", "JPY CNY"},
      {"₹", "INR"},
      {"₩", "KRW"},
      {"R$", "BRL"},
      {"kr", "SEK NOK DKK ISK"},
      {"zł", "PLN"}};
  const auto* symbol = std::ranges::find(kSymbols, mark, [](auto& each) { return each.first; });
  if (symbol != std::end(kSymbols)) return symbol->second.contains(currency);
  return currency.empty() ? mark.size() == 3 && text::is_word(mark) && text::upper(mark) == mark
                          : text::upper(mark) == currency;
}

void Habits::learn_from_number(std::string_view cell) {
  if (!decimal_mark) decimal_mark = mark_shown_by(parts_of(cell).number);
}

void Habits::learn_from_date(std::string_view cell) {
  const auto pieces = pieces_of(cell);
  if (day_first || pieces.size() < 3 || pieces[0].size() > 2) return;
  const auto first = text::to_integer(pieces[0]), second = text::to_integer(pieces[1]);
  if (first && second && (*first > 12 || *second > 12)) day_first = *first > 12;
}

Result<std::string> plain_number(std::string_view cell, const Habits& habits) {
  auto [number, around] = parts_of(cell);
  const Money value = TRY(value_of(cell, number, habits));
  const bool negative =
      std::erase(around, '-') > 0 || (around.contains('(') && around.contains(')'));
  std::erase_if(around, [](char c) { return c == '(' || c == ')' || c == '+'; });
  if (around.empty() || is_currency(around, habits.currency))
    return (negative ? -value : value).text(0);
  return invalid("\"{}\" has \"{}\" beside its number; write the number alone{}",
                 text::printable(cell, 40), text::printable(around, 20),
                 habits.currency.empty() ? "" : ", and amounts in " + habits.currency);
}

Result<std::string> plain_share(std::string_view cell, const Habits& habits) {
  const auto [number, around] = parts_of(cell);
  return TRY(Percent::parse_share(TRY(value_of(cell, number, habits)).text(0) + around)).text();
}

Result<std::string> plain_date(std::string_view cell, const Habits& habits) {
  std::string iso(cell);
  if (iso.size() > 10 && iso[10] == ' ') iso[10] = 'T';
  for (const std::string_view rest : {"", "Z", ":00Z"}) {
    if (const auto time = parse_time(iso + std::string(rest))) return format_time(*time);
  }
  std::vector<std::string> pieces = pieces_of(cell);
  const auto refuse = [&](std::string_view why) {
    return invalid("\"{}\" {}; write it like 2026-01-31", text::printable(cell, 40), why);
  };
  // Spreadsheets add a time of midnight to a date.
  while (pieces.size() > 3 && text::to_integer(pieces.back()) == 0) pieces.pop_back();
  if (pieces.size() != 3 || (pieces[0].size() != 4 && pieces[2].size() != 4))
    return refuse("is not a date with its whole year");
  if (text::to_integer(pieces[0]) > 999) {
    std::swap(pieces[0], pieces[2]);
  } else if (month_named(pieces[0])) {
    std::swap(pieces[0], pieces[1]);
  } else if (!month_named(pieces[1]) && !cell.contains('.') &&
             text::to_integer(pieces[0]) != text::to_integer(pieces[1])) {
    if (!habits.day_first) return refuse("could have its day or its month first");
    if (!*habits.day_first) std::swap(pieces[0], pieces[1]);
  }
  const auto time = parse_time(
      fmt::format("{}-{:02}-{:02}", pieces[2],
                  month_named(pieces[1]).value_or(text::to_integer(pieces[1]).value_or(0)),
                  text::to_integer(pieces[0]).value_or(0)));
  if (!time) return refuse("is not a date, or is in another order than the file's others");
  return format_time(*time);
}

}  // namespace sublet::csv
