#include <dlfcn.h>

#include <filesystem>

#include "driver.hpp"

// The library is ROOT/usr/lib64/FILE on a node, and /usr/local/nvidia/lib64/FILE in a pod.
std::string sim::locate_root() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&locate_root), &info);
  std::error_code error;
  const auto folder = std::filesystem::canonical(info.dli_fname, error).parent_path();
  return folder.native().ends_with("/usr/lib64") ? folder.parent_path().parent_path() : "";
}
