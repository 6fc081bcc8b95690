#include "cli/demo/supervisor.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"

namespace sublet::cli {
namespace {

std::string end_of(const host::Path& log) {
  const std::string all = host::read_file(log).value_or("");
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
  const host::Descriptor log = TRY(host::open_file(entry.log, O_WRONLY | O_CREAT | O_APPEND));
  entry.child.emplace(TRY(host::Child::start(entry.command, log, log)));
  entry.started_at = monotonic_now();
  return {};
}

Result<> Supervisor::add(const host::Arguments& arguments, const host::Path& log) {
  Entry entry{.command = {.arguments = {host::own_program()},
                          .inherit_environment = true,
                          .orphan_signal = SIGKILL},
              .log = log};
  entry.command.arguments.insert(entry.command.arguments.end(), arguments.begin(), arguments.end());
  TRY(start(entry));
  entries_.push_back(std::move(entry));
  return {};
}

Result<> Supervisor::tend() {
  for (Entry& entry : entries_) {
    const std::optional<int> status = entry.child->wait(0ms);
    if (!status) continue;
    // A child that was killed has not given up.
    const bool gave_up = *status > 0 && *status < 128 && monotonic_now() - entry.started_at < 10s;
    if (gave_up && monotonic_now() - entry.started_at < 500ms) continue;
    entry.quick_failures = gave_up ? entry.quick_failures + 1 : 0;
    if (entry.quick_failures == 4) {
      return internal("`sublet {}` keeps failing. From {}:{}", entry.command.arguments[1],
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

}  // namespace sublet::cli
