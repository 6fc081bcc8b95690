#include "agent/health/kernel_tail.hpp"

#include <fcntl.h>
#include <poll.h>

#include <sys/stat.h>
#include <thread>

#include "base/log.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

struct KernelCursor {
  std::string boot;
  int64_t sequence = -1;
};
SUBLET_RECORD(KernelCursor, boot, sequence)

constexpr size_t kMostAtOnce = 1000;

}  // namespace

Result<KernelTail> KernelTail::open(const host::Path& kmsg, host::Path cursor_file,
                                    std::string boot) {
  KernelTail tail;
  tail.log_ = TRY(host::open_file(kmsg, O_RDONLY | O_NONBLOCK));
  std::error_code error;
  tail.is_device_ = std::filesystem::is_character_file(kmsg, error);
  tail.cursor_file_ = std::move(cursor_file);
  tail.boot_ = std::move(boot);
  if (const auto cursor = host::read_json<KernelCursor>(tail.cursor_file_)) {
    if (cursor->boot == tail.boot_) tail.sequence_ = cursor->sequence;
    return tail;
  }
  while (tail.next().size() >= kMostAtOnce) {
  }
  tail.remember();
  return tail;
}

std::vector<KernelTail::Record> KernelTail::next() {
  std::vector<Record> records;
  std::array<char, 8192> piece{};
  while (records.size() < kMostAtOnce) {
    const Duration asked = monotonic_now();
    const ssize_t got = read(log_.get(), piece.data(), piece.size());
    // EPIPE says that the kernel has overwritten some, and the next read goes on after them.
    if (got < 0 && errno == EPIPE) continue;
    if (got <= 0) {
      empty_at_ = asked;
      break;
    }
    partial_.append(piece.data(), got);
    const std::string whole = partial_.substr(0, partial_.rfind('\n') + 1);
    partial_.erase(0, whole.size());
    for (const std::string_view line : text::split(whole, '\n')) {
      const auto fields = text::split(line.substr(0, line.find(';')), ',');
      const auto sequence = fields.size() < 4 ? std::nullopt : text::to_integer(fields[1]);
      if (sequence <= sequence_) continue;
      sequence_ = *sequence;
      // The kernel stamps it by a clock that drifts from ours, but it came after the log was last
      // empty.
      records.push_back(
          {std::string(line), std::clamp(Duration(text::to_integer(fields[2]).value_or(0) / 1000),
                                         empty_at_, monotonic_now())});
    }
  }
  if (!records.empty()) return records;
  if (pollfd source{.fd = log_.get(), .events = POLLIN}; is_device_) {
    poll(&source, 1, 250);
  } else {
    // A simulated log is a file, which cannot be waited on, and which a new driver empties.
    std::this_thread::sleep_for(20ms);
    if (struct stat file{};
        fstat(log_.get(), &file) == 0 && file.st_size < lseek(log_.get(), 0, SEEK_CUR))
      lseek(log_.get(), 0, SEEK_SET);
  }
  return records;
}

void KernelTail::remember() {
  log::succeeded(host::write_file(cursor_file_, json::print(KernelCursor{boot_, sequence_}),
                                  {.durable = false}),
                 "save the place in the kernel's log");
}

}  // namespace sublet::agent
