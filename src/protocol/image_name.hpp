// The name of an OCI image, in its one full form.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sublet::protocol {

// Always has a registry, so that it can never be taken for an image id, a file or a transport.
struct ImageName {
  static Result<ImageName> parse(std::string_view text);
  std::string text() const { return registry + "/" + repository + version; }
  // Images under "localhost/" are those that the operator has loaded on the node.
  bool is_local() const { return registry == "localhost"; }

  std::string registry;
  std::string repository;
  std::string version;  // ":tag" or "@sha256:..."
};

}  // namespace sublet::protocol
