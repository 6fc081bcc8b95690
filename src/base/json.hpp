// Reads and writes JSON through field tables.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/shape.hpp"

namespace sublet::json {

constexpr size_t kMostNesting = 32;

enum class Reading {
  request,   // Unknown fields are refused.
  settings,  // The same, and any field may be left at its default.
  tolerant,  // Unknown fields are skipped: the writer may be a newer version.
  foreign,   // Another program wrote it: fields may also be absent or null; NUL is a space.
};

enum class Writing { everything, skip_empty, skip_null, canonical };

Result<> read(std::string_view text, const Shape& shape, void* value, Reading reading);
std::string write(const Shape& shape, const void* value, Writing writing);

template <class T>
Result<T> parse(std::string_view text, Reading reading = Reading::tolerant) {
  T value{};
  TRY(read(text, shape_of<T>(), &value, reading));
  return value;
}

template <class T>
std::string print(const T& value, Writing writing = Writing::everything) {
  return write(shape_of<T>(), &value, writing);
}

std::string quote(std::string_view text);

// Keys sorted and no white space: the bytes that are hashed and signed. For the ASCII keys and
// whole numbers that Sublet writes, this is RFC 8785.
Result<RawJson> canonical(std::string_view text);

template <class T>
RawJson canonical_of(const T& value) {
  return {print(value, Writing::canonical)};
}

// The same document laid out for people.
std::string indent(std::string_view compact);

}  // namespace sublet::json
