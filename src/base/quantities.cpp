#include "base/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace sublet {
namespace {

constexpr int64_t kTiB = 1024 * kGiB;
constexpr std::array<std::pair<std::string_view, int64_t>, 9> kSizeUnits{{{"TiB", kTiB},
                                                                          {"GiB", kGiB},
                                                                          {"MiB", kMiB},
                                                                          {"KiB", kKiB},
                                                                          {"B", 1},
                                                                          {"TB", 1'000'000'000'000},
                                                                          {"GB", 1'000'000'000},
                                                                          {"MB", 1'000'000},
                                                                          {"kB", 1000}}};

std::string_view leading_digits(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

}  // namespace

Result<Bytes> Bytes::parse(std::string_view text) {
  const std::string_view digits = leading_digits(text);
  const auto count = text::to_integer(digits);
  const std::string unit = text::lower(text::trim(text.substr(digits.size())));
  for (const auto& [name, size] : kSizeUnits) {
    if (count && unit == text::lower(name) && *count <= 1024 * kTiB / size) {
      return Bytes{*count * size};
    }
  }
  return invalid("\"{}\" is not a size; write it like 512MiB or 20GB", text::printable(text));
}

std::string Bytes::text() const {
  const auto* unit =
      std::ranges::find_if(kSizeUnits, [&](auto& u) { return count % u.second == 0; });
  return fmt::format("{}{}", count / unit->second, unit->first);
}

std::string describe_size(int64_t bytes) {
  const auto* unit =
      std::ranges::find_if(kSizeUnits, [&](auto& u) { return bytes >= u.second || u.second == 1; });
  const double size = static_cast<double>(bytes) / static_cast<double>(unit->second);
  return fmt::format("{} {}", std::round(size * 10) / 10, unit->first);
}

Result<Eighths> Eighths::parse(std::string_view gpus) {
  double count = 0;
  auto [end, error] = std::from_chars(gpus.begin(), gpus.end(), count);
  // People also write "1/4" and "25%".
  if (const std::string_view rest(end, gpus.end()); rest == "%" || rest.starts_with('/')) {
    const int64_t parts = rest == "%" ? 100 : text::to_integer(rest.substr(1)).value_or(0);
    count = parts > 0 ? count / static_cast<double>(parts) : 0;
    end = gpus.end();
  }
  if (error != std::errc() || end != gpus.end() || !(count > 0 && count <= 1e6)) {
    return invalid("\"{}\" is not a number of GPUs; give one above zero, like 0.25, 1 or 8",
                   text::printable(gpus));
  }
  const double eighths = count * kPerGpu;
  const double step = count < 1 ? 1 : kPerGpu;
  if (std::fmod(eighths, step) != 0) {
    const Eighths below{static_cast<int64_t>(std::floor(eighths / step) * step)};
    const Eighths above{below.count + static_cast<int64_t>(step)};
    return invalid("{} GPUs is neither eighths of one card nor a whole number of cards; {}", gpus,
                   below.count == 0 ? fmt::format("the nearest size is {}", above)
                                    : fmt::format("the nearest sizes are {} and {}", below, above));
  }
  return Eighths{static_cast<int64_t>(eighths)};
}

std::string Eighths::text() const {
  return fmt::format("{}", static_cast<double>(count) / kPerGpu);
}

Result<Version> Version::parse(std::string_view text) {
  const auto parts = text::split(text, '.');
  const auto major = text::to_integer(parts[0]);
  const auto minor = parts.size() > 1 ? text::to_integer(leading_digits(parts[1])) : 0;
  if (!major || !minor || *major < 0) {
    return invalid("\"{}\" is not a version; write it like 12.4", text::printable(text));
  }
  return Version{*major, *minor};
}

}  // namespace sublet
