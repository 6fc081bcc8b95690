// Exact numbers that are not money: percentages, and quantities such as hours.
#pragma once

#include <string>

#include "base/money.hpp"

namespace sublet {

// Written as the number of percent, such as "8.875".
struct Percent {
  static constexpr std::string_view kFormat = "percent";
  static constexpr int64_t kWhole = 1'000'000;

  static constexpr Percent all() { return {kWhole}; }
  static Result<Percent> parse(std::string_view text);
  // "70%", or a fraction of one such as "0.7". A bare "70" could be either, and is refused.
  static Result<Percent> parse_share(std::string_view text);
  // Zero if there is no whole.
  static Percent between(int64_t part, int64_t whole);
  std::string text() const { return Money::of(millionths, 4).text(0); }

  Percent rest() const { return {kWhole - millionths}; }
  Money of(Money amount, int decimals = Money::kDecimals) const {
    return amount.scaled(millionths, kWhole, decimals);
  }
  auto operator<=>(const Percent&) const = default;

  int64_t millionths = 0;
};

// Fails unless it is from 0 to 100.
Result<> check_share(Percent share);

struct Decimal {
  static constexpr std::string_view kFormat = "decimal";

  static Decimal ratio(int64_t numerator, int64_t denominator, int decimals = 6) {
    return {Money::of(numerator).scaled(1, denominator, decimals)};
  }
  static Result<Decimal> parse(std::string_view text) { return Decimal{TRY(Money::parse(text))}; }
  std::string text() const { return value.text(0); }
  auto operator<=>(const Decimal&) const = default;

  Money value;
};

}  // namespace sublet
