// A real OCI registry on loopback, and busybox images to fill it with.
#pragma once

#include "e2e/shell.hpp"

namespace sublet {

class Registry {
 public:
  static constexpr const char* kUser = "builder";
  static constexpr const char* kPassword = "open-sesame";

  Registry(int port, bool needs_password);

  // `prepare` runs in the image's root folder. `changes` are lines of a Containerfile, such as
  // "ENV A=b". Returns the image's full name.
  std::string push(const std::string& name, const std::vector<std::string>& changes = {},
                   const std::string& prepare = "") const;
  Daemon& process() { return *process_; }

 private:
  Scratch scratch_;
  int port_;
  std::optional<Daemon> process_;
};

}  // namespace sublet
