// Ready-made starting points for a pod, on the wire.
#pragma once

#include "protocol/leases.hpp"

namespace sublet::protocol {

struct Template {
  std::string id;
  std::string name;
  std::optional<std::string> description;
  std::string image;
  std::vector<std::string> command;
  Environment env;
  std::vector<int> http_ports;
  std::optional<Version> min_cuda;
  bool pre_pull = false;

  static constexpr Note kNotes[] = {
      {"image", "One that can be pulled with no login."},
      {"pre_pull", "Every node fetches the image now, and keeps it."}};
};
SUBLET_RECORD(Template, id, name, description, image, command, env, http_ports, min_cuda, pre_pull)

}  // namespace sublet::protocol
