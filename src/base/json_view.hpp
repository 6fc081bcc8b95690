// Walks JSON in place, for text that must be passed on byte for byte, and too often to build a
// tree.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sublet::json {

// The members of one object, or the elements of one list. Each value's grammar is checked as it is
// passed, apart from what lies inside its strings.
class Cursor {
 public:
  explicit Cursor(std::string_view text);

  bool next();
  // Once `next` has returned false: whether all the text was one object or list.
  bool was_sound() const { return state_ == State::ended; }
  bool is_object() const { return closer_ == '}'; }

  std::string_view key;    // Between its quotes, with escapes as they were written.
  std::string_view value;  // As it was written.
  std::string_view whole;  // From the key's first quote to the end of the value.

 private:
  enum class State { first, later, ended, broken };

  const char* at_;
  const char* end_;
  char closer_ = 0;
  State state_ = State::first;
};

// The last member of that name. Empty if there is none, or if it is null.
std::string_view member_of(std::string_view object, std::string_view key);
// Each member at any depth whose value is a string, in one pass. Both come with their quotes.
void each_text_member(
    std::string_view sound,
    const std::function<void(std::string_view key, std::string_view value)>& visit);
std::optional<int64_t> as_integer(std::string_view value);
// With its escapes undone.
std::optional<std::string> as_text(std::string_view value);

}  // namespace sublet::json
