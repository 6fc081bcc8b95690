#include "host/supervisor.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"

namespace sublet::host {
namespace {

std::string end_of(const Path& log) {
  const std::string all = read_file(log).value_or("");
  const auto lines = text::split(text::trim(all), '\n');
  std::string last;
  for (const std::string_view line : std::span(lines).last(std::min<size_t>(lines.size(), 14))) {
    if (!line.starts_with("ok ") && !line.contains(R"("level":"info")"))
      last += fmt::format("\n  {}", line);
  }
  return last;
}

}  // namespace

Result<> Supervisor::start(Entry& entry) {
  const Descriptor log = TRY(open_file(entry.log, O_WRONLY | O_CREAT | O_APPEND));
  entry.child.emplace(TRY(Child::start(entry.command, log, log)));
  entry.started_at = monotonic_now();
  return {};
}

Result<> Supervisor::add(const Arguments& arguments, const Path& log) {
  Entry entry{
      .command = {.arguments = arguments, .inherit_environment = true, .orphan_signal = SIGKILL},
      .log = log};
  TRY(start(entry));
  entries_.push_back(std::move(entry));
  return {};
}

Result<> Supervisor::tend() {
  for (Entry& entry : entries_) {
    if (std::error_code error; std::filesystem::file_size(entry.log, error) > most_log_bytes_)
      std::filesystem::resize_file(entry.log, 0, error);
    const std::optional<int> status = entry.child->wait(0ms);
    if (!status) continue;
    // A child that was killed has not given up.
    const bool gave_up = *status > 0 && *status < 128 && monotonic_now() - entry.started_at < 10s;
    if (gave_up && monotonic_now() - entry.started_at < 500ms) continue;
    entry.quick_failures = gave_up ? entry.quick_failures + 1 : 0;
    if (entry.quick_failures == 4) {
      const Arguments& words = entry.command.arguments;
      return internal("`{}{}` keeps failing. From {}:{}", Path(words[0]).filename().native(),
                      words.size() > 1 && !words[1].starts_with('-') ? " " + words[1] : "",
                      entry.log.native(), end_of(entry.log));
    }
    TRY(start(entry));
  }
  return {};
}

void Supervisor::stop_all() {
  for (; !entries_.empty(); entries_.pop_back()) {
    entries_.back().child->signal(SIGTERM);
    entries_.back().child->wait(15s);
  }
}

std::vector<int> Supervisor::pids() const {
  std::vector<int> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) all.push_back(entry.child->pid());
  return all;
}

}  // namespace sublet::host
