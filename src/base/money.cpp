#include "base/money.hpp"

#include "base/text.hpp"

namespace sublet {
namespace {

constexpr size_t kMostWholeDigits = 18;

constexpr __int128 ten_to(size_t power) { return power == 0 ? 1 : 10 * ten_to(power - 1); }

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Result<Money> Money::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto parts = text::split(text.substr(negative ? 1 : 0), '.');
  const std::string_view fraction = parts.size() == 2 ? parts[1] : "0";
  if (parts.size() > 2 || !is_digits(parts[0]) || !is_digits(fraction)) {
    return invalid("\"{}\" is not an amount; write digits with a decimal point, like \"2.40\"",
                   text::printable(text));
  }
  if (parts[0].size() > kMostWholeDigits || fraction.size() > kDecimals) {
    return invalid("an amount has at most {} digits before the point and {} after it",
                   kMostWholeDigits, kDecimals);
  }
  const __int128 units = *text::to_integer(parts[0]) * ten_to(kDecimals) +
                         *text::to_integer(fraction) * ten_to(kDecimals - fraction.size());
  return Money(negative ? -units : units);
}

std::string Money::text(int least_decimals) const {
  const __int128 size = units_ < 0 ? -units_ : units_;
  std::string fraction = fmt::format("{:012}", static_cast<int64_t>(size % ten_to(kDecimals)));
  while (std::ssize(fraction) > least_decimals && fraction.back() == '0') fraction.pop_back();
  return fmt::format("{}{}{}{}", units_ < 0 ? "-" : "", size / ten_to(kDecimals),
                     fraction.empty() ? "" : ".", fraction);
}

Money Money::scaled(int64_t numerator, int64_t denominator, int decimals) const {
  require(denominator > 0 && decimals >= 0 && decimals <= kDecimals, "a sound fraction");
  __int128 product = 0;
  require(!__builtin_mul_overflow(units_, numerator, &product), "an amount that fits");
  const __int128 step = ten_to(kDecimals - decimals);
  const __int128 divisor = step * denominator;
  const __int128 size = product < 0 ? -product : product;
  __int128 steps = size / divisor;
  const __int128 twice_left = 2 * (size % divisor);
  if (twice_left > divisor || (twice_left == divisor && steps % 2 == 1)) ++steps;
  return Money((product < 0 ? -steps : steps) * step);
}

Money Money::of(int64_t count, int decimals) { return Money(count * ten_to(kDecimals - decimals)); }

int64_t Money::count(int decimals) const {
  const __int128 steps = rounded(decimals).units_ / ten_to(kDecimals - decimals);
  require(steps >= INT64_MIN && steps <= INT64_MAX, "a count that fits");
  return static_cast<int64_t>(steps);
}

int64_t Money::millionths_of(Money whole) const {
  require(whole.units_ > 0 && units_ >= 0, "a part of something");
  if (units_ / whole.units_ >= ten_to(6)) return static_cast<int64_t>(ten_to(12));
  return static_cast<int64_t>((units_ * ten_to(6) + whole.units_ - 1) / whole.units_);
}

}  // namespace sublet
