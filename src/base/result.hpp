// Errors as values. Operating errors are returned; bugs abort through `require`.
#pragma once

#include <fmt/core.h>

#include <expected>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

namespace sublet {

enum class ErrorKind {
  invalid,
  unauthenticated,
  unpaid,
  forbidden,
  not_found,
  conflict,
  rate_limited,
  contention,  // Another transaction got in the way; running this one again may succeed.
  unavailable,
  internal,
};

struct Error {
  ErrorKind kind = ErrorKind::internal;
  std::string code;    // Stable, for programs.
  std::string detail;  // The cause and the remedy, for people.
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> fail(ErrorKind kind, std::string_view code,
                            fmt::format_string<Args...> detail, Args&&... args) {
  return std::unexpected(
      Error{kind, std::string(code), fmt::format(detail, std::forward<Args>(args)...)});
}

template <class... Args>
std::unexpected<Error> invalid(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(ErrorKind::invalid, "invalid_value", detail, std::forward<Args>(args)...);
}

template <class... Args>
std::unexpected<Error> not_found(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(ErrorKind::not_found, "not_found", detail, std::forward<Args>(args)...);
}

template <class... Args>
std::unexpected<Error> internal(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(ErrorKind::internal, "internal", detail, std::forward<Args>(args)...);
}

// The current `errno` as an error: "cannot ACTION SUBJECT: reason".
std::unexpected<Error> system_failure(std::string_view action, std::string_view subject = {});

// Puts `subject` in front of the detail of a failed result.
template <class T>
Result<T> about(std::string_view subject, Result<T> result) {
  if (!result) result.error().detail = fmt::format("{}: {}", subject, result.error().detail);
  return result;
}

void require(bool holds, std::string_view what,
             std::source_location where = std::source_location::current());

// A type with one written form, used in JSON, SQL and messages alike.
template <class T>
concept Textual = requires(const T& value, std::string_view text) {
  { value.text() } -> std::convertible_to<std::string>;
  { T::parse(text) } -> std::same_as<Result<T>>;
};

}  // namespace sublet

template <sublet::Textual T>
struct fmt::formatter<T> {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", value.text());
  }
};

// Yields the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                                  \
  ({                                                              \
    auto tried = (__VA_ARGS__);                                   \
    if (!tried) return std::unexpected(std::move(tried).error()); \
    *std::move(tried);                                            \
  })
