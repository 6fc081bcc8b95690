#include "agent/spool.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace sublet::agent {
namespace {

// Past this the oldest is dropped, and goes unbilled.
constexpr size_t kMostSpooled = 4000;

Duration longest_gap_in(const SpoolContent& content) {
  return std::max<Duration>(3 * content.report_every, 10s);
}

bool is_spent(const SpoolEntry& entry) {
  return !entry.open && entry.evidence.from_ms >= entry.evidence.to_ms;
}

}  // namespace

Spool::Spool(host::Path file, std::string boot) : file_(std::move(file)), boot_(std::move(boot)) {
  if (file_.empty() || !host::exists(file_)) return;
  auto saved = host::read_json<SpoolContent>(file_);
  if (log::succeeded(saved, "read the spool")) content_ = *std::move(saved);
  for (SpoolEntry& entry : content_.entries)
    entry.open = entry.open && entry.evidence.boot == boot_;
}

void Spool::sample(const LeaseId& lease, int64_t run, bool healthy, Duration at, Duration took) {
  const std::scoped_lock lock(mutex_);
  const Duration longest_gap = longest_gap_in(content_);
  for (auto& [evidence, open, checked_until_ms] : content_.entries) {
    if (!open || evidence.lease != lease) continue;
    open = healthy && evidence.run == run && at - Duration(checked_until_ms) <= longest_gap;
    if (!open) break;
    evidence.to_ms = std::max(evidence.to_ms, at.count());
    checked_until_ms = std::max(checked_until_ms, (at + took).count());
    return;
  }
  std::erase_if(content_.entries, is_spent);
  if (healthy)
    content_.entries.push_back(
        {{lease, run, boot_, at.count(), at.count()}, true, (at + took).count()});
  if (content_.entries.size() > kMostSpooled) content_.entries.erase(content_.entries.begin());
}

void Spool::end_at(const LeaseId& lease, Duration at) {
  const std::scoped_lock lock(mutex_);
  for (auto& [evidence, open, checked_until_ms] : content_.entries) {
    if (evidence.lease != lease || evidence.boot != boot_) continue;
    const bool reaches =
        std::exchange(open, false) && at - Duration(checked_until_ms) <= longest_gap_in(content_);
    if (reaches || at.count() < evidence.to_ms)
      evidence.to_ms = std::max(evidence.from_ms, at.count());
  }
}

void Spool::excuse(Duration span) {
  const std::scoped_lock lock(mutex_);
  for (SpoolEntry& entry : content_.entries) entry.checked_until_ms += span.count();
}

void Spool::fill(protocol::Report& report) {
  const std::scoped_lock lock(mutex_);
  report.sequence = ++content_.sequence;
  report.boot = boot_;
  for (const SpoolEntry& entry : content_.entries) {
    if (entry.evidence.from_ms < entry.evidence.to_ms) report.evidence.push_back(entry.evidence);
  }
}

void Spool::acknowledge(const protocol::Report& report, const protocol::Receipt& receipt) {
  const std::scoped_lock lock(mutex_);
  content_.sequence = std::max(content_.sequence, receipt.sequence);
  content_.report_every = receipt.report_every;
  if (!receipt.accepted) return;
  for (const protocol::Evidence& sent : report.evidence) {
    for (SpoolEntry& entry : content_.entries) {
      protocol::Evidence& held = entry.evidence;
      if (held.lease == sent.lease && held.boot == sent.boot && held.from_ms == sent.from_ms) {
        held.from_ms = sent.to_ms;
      }
    }
  }
  std::erase_if(content_.entries, is_spent);
}

void Spool::save() {
  const std::scoped_lock lock(mutex_);
  if (!file_.empty())
    log::succeeded(host::write_file(file_, json::print(content_)), "save the spool");
}

void Spool::restart(std::string boot) {
  const std::scoped_lock lock(mutex_);
  boot_ = std::move(boot);
  for (SpoolEntry& entry : content_.entries) entry.open = false;
}

Duration Spool::report_every() const {
  const std::scoped_lock lock(mutex_);
  return content_.report_every;
}

}  // namespace sublet::agent
