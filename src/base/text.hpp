// Splitting, trimming and checking of text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sublet::text {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
// Keeps empty pieces. The pieces point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
// The runs of characters between white space.
std::vector<std::string_view> words(std::string_view text);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::optional<int64_t> to_integer(std::string_view text, int base = 10);
// The whole text, such as 0.25 or 1e9. Never infinite or NaN, and never for money.
std::optional<double> to_number(std::string_view text);
// Whether every character is a letter, a digit or one of `extra`. False for empty text.
bool is_word(std::string_view text, std::string_view extra = {});
// Exactly that many digits, in lower case.
bool is_hex(std::string_view text, size_t digits);
// Replaces NUL and each byte that is not valid UTF-8 with U+FFFD.
std::string to_valid_utf8(std::string_view bytes);
// Text from a file as editors save it: drops a byte order mark and converts UTF-16.
std::string from_saved_file(std::string_view bytes);
// Valid UTF-8 of about `limit` bytes at most, with no control characters: safe on a terminal.
std::string printable(std::string_view bytes, size_t limit = 200);
// "1 GPU", "2 GPUs".
std::string count_of(int64_t count, std::string_view noun);

}  // namespace sublet::text
