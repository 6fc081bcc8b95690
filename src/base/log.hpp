// Structured logging: one JSON object a line on standard error.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sublet::log {

enum class Level { debug, info, warning, error };

struct Field {
  Field(std::string_view name, std::string_view value);
  template <std::integral T>
  Field(std::string_view name, T value) : name(name), json(std::to_string(value)) {}
  template <Textual T>
  Field(std::string_view name, const T& value) : Field(name, std::string_view(value.text())) {}

  std::string_view name;
  std::string json;
};
using Fields = std::initializer_list<Field>;

Result<> set_level(std::string_view name);

void write(Level level, std::string_view message, Fields fields);

inline void info(std::string_view message, Fields fields = {}) {
  write(Level::info, message, fields);
}
inline void warning(std::string_view message, Fields fields = {}) {
  write(Level::warning, message, fields);
}
inline void error(std::string_view message, Fields fields = {}) {
  write(Level::error, message, fields);
}

// For work that is tried again later, or whose failure has nobody else to go to.
template <class T>
bool succeeded(const Result<T>& result, std::string_view what) {
  if (!result) warning(fmt::format("could not {}", what), {{"error", result.error().detail}});
  return result.has_value();
}

// Nothing that this thread logs is written while the object lives. It is for a simulation, whose
// troubles are its own doing.
class Silence {
 public:
  Silence();
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence();
};

// Adds `request_id` to every line that this thread writes while the object lives.
class RequestScope {
 public:
  explicit RequestScope(std::string_view request_id);
  RequestScope(const RequestScope&) = delete;
  RequestScope& operator=(const RequestScope&) = delete;
  ~RequestScope();
};

}  // namespace sublet::log
