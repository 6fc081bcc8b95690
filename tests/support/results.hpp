// Asserting on Results, and waiting for things outside the process.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <source_location>
#include <stdexcept>
#include <thread>

#include "base/json.hpp"
#include "base/money.hpp"

namespace sublet {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// The value, or the end of the test.
template <class T>
T must(Result<T> result, std::source_location where = std::source_location::current()) {
  if (result) return *std::move(result);
  throw std::runtime_error(fmt::format("{}:{}: {}: {}", where.file_name(), where.line(),
                                       result.error().code, result.error().detail));
}

// "CODE: DETAIL", or "succeeded".
template <class T>
std::string refusal(const Result<T>& result) {
  return result ? "succeeded" : result.error().code + ": " + result.error().detail;
}

inline Money money(std::string_view text) { return must(Money::parse(text)); }

// The time limit only keeps a broken test from hanging; nothing is asserted about speed.
inline void eventually(const std::function<bool()>& holds, std::string_view what,
                       std::source_location where = std::source_location::current()) {
  // Looking often starts a program, so a long wait looks less often.
  for (const Duration began = monotonic_now(); !holds(); std::this_thread::sleep_for(
           std::clamp<Duration>((monotonic_now() - began) / 5, 40ms, 500ms))) {
    if (monotonic_now() > began + 4min) {
      throw std::runtime_error(
          fmt::format("{}:{}: never saw {}", where.file_name(), where.line(), what));
    }
  }
}

template <Textual T>
void PrintTo(const T& value, std::ostream* out) {
  *out << value.text();
}

}  // namespace sublet
