// NVML, loaded at run time. Only a child of the agent calls it, because a call can hang.
#pragma once

#include <dlfcn.h>

#include "agent/gpus/nvml.hpp"
#include "host/process.hpp"

namespace sublet::agent {

class Library {
 public:
  // Loads and starts it.
  static Result<Library> open(const host::Path& driver_root);

  bool has(const char* name) const { return dlsym(handle_, name) != nullptr; }
  std::string path() const;
  Result<> check(nvml::Status status, std::string_view action) const;

  template <class Function, class... Args>
  nvml::Status call(const char* name, Args... args) const {
    auto* function = reinterpret_cast<Function*>(dlsym(handle_, name));
    return function == nullptr ? nvml::kFunctionNotFound : function(args...);
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_;
};

#define NVML(name, ...) library.call<nvml::signature::name>(#name __VA_OPT__(, ) __VA_ARGS__)

// `sublet VERB ROOT`, as a child that can be killed. It also sees a replaced driver at once.
host::Command driver_command(std::string verb, const host::Path& driver_root);
Result<std::string> ask_driver(host::Command command, Duration timeout);

}  // namespace sublet::agent
