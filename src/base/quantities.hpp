// Sizes, GPU counts and dotted versions, each with a type of its own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sublet {

constexpr int64_t kKiB = 1024;
constexpr int64_t kMiB = 1024 * kKiB;
constexpr int64_t kGiB = 1024 * kMiB;

// A size as people write it in a configuration file: "512MiB", "20GB".
struct Bytes {
  static constexpr std::string_view kFormat = "size";
  static Result<Bytes> parse(std::string_view text);
  std::string text() const;

  int64_t count = 0;
};

// "1.5 GiB": rounded, for people.
std::string describe_size(int64_t bytes);

// An amount of GPU. In JSON it is a number of whole cards, such as 0.25 or 2.
struct Eighths {
  static constexpr int64_t kPerGpu = 8;
  static constexpr Eighths gpus(int64_t whole) { return {whole * kPerGpu}; }
  static Result<Eighths> parse(std::string_view gpus);
  std::string text() const;
  constexpr int64_t whole() const { return count / kPerGpu; }
  auto operator<=>(const Eighths&) const = default;

  int64_t count = 0;
};

// The first two numbers of a version such as "12.4" or "4.3.1+ds1".
struct Version {
  static constexpr std::string_view kFormat = "version";
  static Result<Version> parse(std::string_view text);
  std::string text() const { return fmt::format("{}.{}", major, minor); }
  auto operator<=>(const Version&) const = default;

  int64_t major = 0;
  int64_t minor = 0;
};

}  // namespace sublet
