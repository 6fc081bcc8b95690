// Exact amounts of the deployment's currency, counted in 10^-12 of its main unit.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sublet {

class Money {
 public:
  static constexpr std::string_view kFormat = "decimal";
  static constexpr int kDecimals = 12;

  constexpr Money() = default;
  static Result<Money> parse(std::string_view text);

  // Exact, with trailing zeros down to `least_decimals` left out.
  std::string text(int least_decimals = 2) const;
  // This amount times a fraction, rounded once to `decimals` places, half to even.
  Money scaled(int64_t numerator, int64_t denominator, int decimals = kDecimals) const;
  Money rounded(int decimals) const { return scaled(1, 1, decimals); }
  // From and to a count of 10^-`decimals`, such as cents. The count is rounded half to even.
  static Money of(int64_t count, int decimals = 0);
  int64_t count(int decimals) const;
  // How many millionths of `whole` this is, rounded up and capped at a million wholes.
  int64_t millionths_of(Money whole) const;

  Money operator-() const { return Money(-units_); }
  Money operator+(Money other) const { return Money(units_ + other.units_); }
  Money operator-(Money other) const { return Money(units_ - other.units_); }
  Money& operator+=(Money other) { return *this = *this + other; }
  Money& operator-=(Money other) { return *this = *this - other; }
  auto operator<=>(const Money&) const = default;

 private:
  explicit constexpr Money(__int128 units) : units_(units) {}

  __int128 units_ = 0;
};

}  // namespace sublet
