// A file has a line of JSON for each tab, and a line for each request: its tab's place, its input,
// cached and output tokens, and 1 if they are estimates.
#include "gateway/spool.hpp"

#include <fcntl.h>

#include <charconv>

#include "base/log.hpp"

namespace sublet::gateway {
namespace {

using control::inference::Parcel;
using control::metering::TokenUse;

// Above any request's count, and low enough that no file's sum can overflow.
constexpr int64_t kMostSpooledCount = int64_t{1} << 38;

// It stops at a line that a power cut has torn, or that no request could have made.
Result<Parcel> read_parcel(const host::Path& file, int64_t number) {
  const std::string bytes = TRY(host::read_file(file));
  Parcel parcel{number};
  auto lines = text::split(bytes, '\n');
  lines.pop_back();
  for (const std::string_view line : lines) {
    if (line.starts_with('{')) {
      auto use = json::parse<TokenUse>(line);
      if (!use || use->counts != protocol::TokenCounts()) break;
      parcel.uses.push_back(*std::move(use));
      continue;
    }
    std::vector<int64_t> numbers;
    for (const std::string_view word : text::words(line))
      numbers.push_back(text::to_integer(word).value_or(-1));
    if (numbers.size() != 5 || std::ranges::min(numbers) < 0 ||
        std::ranges::max(numbers) > kMostSpooledCount || numbers[2] > numbers[1] ||
        numbers[0] >= std::ssize(parcel.uses))
      break;
    parcel.uses[numbers[0]].counts += {1, numbers[1], numbers[2], numbers[3], numbers[4]};
  }
  std::erase_if(parcel.uses, [](const TokenUse& use) { return use.counts.requests == 0; });
  return parcel;
}

}  // namespace

Result<Spool> Spool::open(const host::Path& folder, const Clock& clock, Random& random) {
  TRY(host::make_folder(folder));
  if (!host::exists(folder / "id")) TRY(host::write_file(folder / "id", random.token(20)));
  Spool spool(folder, clock);
  spool.gateway_ = std::string(text::trim(TRY(host::read_file(folder / "id"))));
  for (const host::Path& file : host::list_folder(folder)) {
    const auto number = text::to_integer(file.stem().native());
    if (!number || file.extension() != ".log") continue;
    spool.sealed_.push_back(TRY(read_parcel(file, *number)));
    spool.number_after(*number);
  }
  return spool;
}

Result<> Spool::write(std::string_view lines) {
  if (!file_) file_ = TRY(host::open_file(file_of(open_.number), O_WRONLY | O_CREAT | O_APPEND));
  return host::write_to(file_, lines);
}

void Spool::append(Tab& tab, const protocol::TokenCounts& counts) {
  line_.clear();
  if (tab.parcel != open_.number) {
    tab.parcel = open_.number;
    tab.place = open_.uses.size();
    open_.uses.push_back(tab.use);
    open_.uses.back().began_at = clock_.now();
    line_ = json::print(open_.uses.back()) + "\n";
  }
  open_.uses[tab.place].counts += counts;
  for (const int64_t number :
       {static_cast<int64_t>(tab.place), counts.input_tokens, counts.cached_tokens,
        counts.output_tokens, counts.estimated_requests}) {
    std::array<char, 20> digits{};
    line_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr) += ' ';
  }
  line_.back() = '\n';
  if (!broken_) broken_ = !log::succeeded(write(line_), "spool the use of tokens");
}

std::vector<Parcel> Spool::seal() {
  if (!open_.uses.empty()) {
    sealed_.push_back(std::exchange(open_, {open_.number + 1}));
    file_ = {};
  }
  if (broken_) broken_ = !host::write_file(folder_ / "probe", "probe", {.durable = false});
  return sealed_;
}

void Spool::forget(size_t count) {
  for (const Parcel& parcel : std::span(sealed_).first(count))
    unlink(file_of(parcel.number).c_str());
  sealed_.erase(sealed_.begin(), sealed_.begin() + static_cast<ptrdiff_t>(count));
}

}  // namespace sublet::gateway
