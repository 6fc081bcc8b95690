#include "planning/log_lines.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::planning {
namespace {

struct JournalEntry {
  std::string MESSAGE;
  std::string _TRANSPORT;  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the
                           // journal's name.
};
SUBLET_RECORD(JournalEntry, MESSAGE, _TRANSPORT)

// A piece of a date or a time, the calling thread or CPU, or a priority that is spelt out.
bool is_stamp(std::string_view word) {
  constexpr std::string_view kNames =
      " mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec utc gmt kern "
      "emerg alert "
      "crit err warn notice info debug ";
  if (word.find_first_not_of("0123456789:.,+-CTZ<>") == std::string_view::npos ||
      word.starts_with("kern."))
    return true;
  std::string letters = text::lower(word);
  std::erase_if(letters, [](char c) { return c == ':' || (c >= '0' && c <= '9'); });
  return kNames.contains(" " + letters + " ");
}

// Only a priority below 8 is the kernel's. What a program writes to /dev/kmsg gets a higher one.
bool is_kernels(std::string_view priority) { return text::to_integer(priority).value_or(8) < 8; }

}  // namespace

bool is_kernel_header(std::string_view prefix) {
  if (prefix.size() > 256) return false;
  // Only /dev/kmsg's header has a semicolon, and that is where it ends.
  if (const size_t end = prefix.find(';'); end != std::string_view::npos) {
    const auto fields = text::split(prefix, ',');
    return end + 1 == prefix.size() && fields.size() >= 4 && is_kernels(fields[0]) &&
           text::to_integer(fields[1]) && text::to_integer(fields[2]);
  }
  // The end of a program's tag, as in "train[41]:".
  if (prefix.contains("]:")) return false;
  if (prefix.starts_with('<') && !is_kernels(prefix.substr(1, prefix.find('>') - 1))) return false;
  // `dmesg -T` names days and months in the user's language, so a bracket with a time in it is one.
  std::string rest(prefix);
  if (const size_t end = rest.find(']'); rest.starts_with('[') && end < 48) rest.erase(0, end + 1);
  std::ranges::replace_if(rest, [](char c) { return c == '[' || c == ']'; }, ' ');
  std::vector<std::string_view> words = text::words(rest);
  // So does syslog, whose first word is a month.
  if (!prefix.starts_with('[') && words.size() > 3 && text::to_integer(words[1]) &&
      std::ranges::count(words[2], ':') == 2)
    words.erase(words.begin());
  std::erase_if(words, is_stamp);
  if (words.empty()) return true;
  if (words.back() != "kernel:" && words.back() != "kernel") return false;
  // Before the tag there may be a time zone and a host, and neither is another program's tag.
  words.pop_back();
  if (words.size() == 2 && words.front() == text::upper(words.front())) words.erase(words.begin());
  return words.empty() || (words.size() == 1 && text::is_word(words.front(), ".-_"));
}

std::optional<std::string> kernel_message_in_json(std::string_view line) {
  auto entry = json::parse<JournalEntry>(line, json::Reading::foreign);
  if (!entry || entry->_TRANSPORT != "kernel") return std::nullopt;
  return std::move(entry->MESSAGE);
}

}  // namespace sublet::planning
