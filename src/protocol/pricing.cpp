#include "protocol/pricing.hpp"

#include <array>

#include "base/text.hpp"

namespace sublet::protocol {

std::string_view describe(Term term) {
  constexpr std::array<std::string_view, 7> kWords{
      "on demand",         "3 days",           "7 days", "30 days", "a month",
      "a reserved period", "interruptible use"};
  return kWords[static_cast<size_t>(term)];
}

Result<Term> parse_term(std::string_view text) {
  constexpr std::array<std::string_view, 7> kSpellings{"ondemand hourly",
                                                       "days3 3d 3day 3days",
                                                       "days7 7d 7day 7days",
                                                       "days30 30d 30day 30days",
                                                       "monthly month 1month",
                                                       "reserved reservation",
                                                       "interruptible spot preemptible"};
  std::string plain = text::lower(text);
  std::erase_if(plain, [](char c) { return std::string_view(" _-").contains(c); });
  for (size_t index = 0; index < kSpellings.size(); ++index) {
    if (std::ranges::count(text::words(kSpellings[index]), plain) > 0)
      return static_cast<Term>(index);
  }
  return invalid(
      "\"{}\" is not a term; use on_demand, 3d, 7d, 30d, monthly, reserved or interruptible",
      text::printable(text));
}

}  // namespace sublet::protocol
