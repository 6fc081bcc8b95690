#include "base/decimal.hpp"

#include "base/text.hpp"

namespace sublet {

Result<Percent> Percent::parse(std::string_view text) {
  const auto number = Money::parse(text::trim(text.substr(0, text.size() - text.ends_with('%'))));
  const Money most = Money::of(1'000'000'000'000);
  if (!number || number->rounded(4) != *number || *number > most || *number < -most) {
    return invalid("\"{}\" is not a percentage; write it like 19 or 8.875, with up to 4 decimals",
                   text::printable(text));
  }
  return Percent{number->count(4)};
}

Result<Percent> Percent::parse_share(std::string_view text) {
  Percent share;
  if (text.ends_with('%')) {
    share = TRY(parse(text));
  } else if (const auto fraction =
                 Money::parse(text.starts_with('.') ? fmt::format("0{}", text) : text);
             fraction && *fraction >= Money() && *fraction <= Money::of(1)) {
    share = {fraction->count(6)};
  } else {
    return invalid("\"{}\" is not a share; write it like 70% or 0.7", text::printable(text));
  }
  TRY(check_share(share));
  return share;
}

Percent Percent::between(int64_t part, int64_t whole) {
  return {whole == 0 ? 0 : Money::of(part).scaled(1, whole).count(6)};
}

Result<> check_share(Percent share) {
  if (share >= Percent() && share <= Percent::all()) return {};
  return invalid("{}% is not from 0 to 100%", share);
}

}  // namespace sublet
