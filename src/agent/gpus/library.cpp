#include "agent/gpus/library.hpp"

#include <link.h>

#include <csignal>

#include "base/text.hpp"

namespace sublet::agent {

Result<Library> Library::open(const host::Path& driver_root) {
  std::string path = "libnvidia-ml.so.1";
  for (const char* folder :
       {"usr/lib64", "usr/lib/x86_64-linux-gnu", "usr/lib/aarch64-linux-gnu"}) {
    if (driver_root != "/" && host::exists(driver_root / folder / path))
      path = driver_root / folder / path;
  }
  const Library library(driver_root == "/" || path.contains('/') ? dlopen(path.c_str(), RTLD_LAZY)
                                                                 : nullptr);
  if (library.handle_ == nullptr) {
    return fail(ErrorKind::unavailable, "no_driver", "there is no libnvidia-ml.so.1 beneath {}",
                driver_root.native());
  }
  TRY(library.check(NVML(nvmlInit_v2), "start"));
  return library;
}

Result<> Library::check(nvml::Status status, std::string_view action) const {
  if (status == nvml::kSuccess) return {};
  auto* describe =
      reinterpret_cast<const char* (*)(nvml::Status)>(dlsym(handle_, "nvmlErrorString"));
  return internal("NVML cannot {}: {}", action, describe == nullptr ? "" : describe(status));
}

std::string Library::path() const {
  link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map->l_name;
}

host::Command driver_command(std::string verb, const host::Path& driver_root) {
  // Through /proc, so that the child is this very version even after an upgrade.
  return {.arguments = {fmt::format("/proc/{}/exe", getpid()), std::move(verb), driver_root},
          .orphan_signal = SIGKILL};
}

Result<std::string> ask_driver(host::Command command, Duration timeout) {
  command.timeout = timeout;
  const auto outcome = host::execute(command);
  if (!outcome && outcome.error().code == "timed_out") {
    return fail(ErrorKind::internal, "driver_hung", "the NVIDIA driver did not answer within {}",
                format_duration(timeout));
  }
  if (TRY(outcome).status == 0) return outcome->output;
  std::string_view complaint = text::trim(outcome->errors);
  if (complaint.starts_with("error: ")) complaint.remove_prefix(7);
  return internal("{}",
                  complaint.empty() ? "the NVIDIA driver crashed" : text::printable(complaint));
}

}  // namespace sublet::agent
