// Follows /dev/kmsg from where the last agent left off.
#pragma once

#include "host/files.hpp"

namespace sublet::agent {

class KernelTail {
 public:
  struct Record {
    std::string line;
    Duration at{};  // On the monotonic clock.
  };

  // The first agent on a machine starts at the end, since what came before was never on sale.
  static Result<KernelTail> open(const host::Path& kmsg, host::Path cursor_file, std::string boot);

  // Waits a moment for more. Call `remember` once what they mean is on disk.
  std::vector<Record> next();
  void remember();

 private:
  KernelTail() = default;

  host::Descriptor log_;
  bool is_device_ = false;
  host::Path cursor_file_;
  std::string boot_;
  int64_t sequence_ = -1;
  std::string partial_;
  Duration empty_at_{};
};

}  // namespace sublet::agent
