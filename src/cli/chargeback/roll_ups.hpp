// Gathers a period's days from Prometheus and from a folder, in which it keeps those that are over.
#pragma once

#include "connectors/card_history.hpp"
#include "host/files.hpp"

namespace sublet::cli {

struct RollUpSource {
  Result<std::vector<protocol::RollUp>> gather(Time from, Time to, Time now);

  std::optional<connectors::Prometheus> prometheus;
  std::optional<host::Path> folder;
  std::string selector;
  Duration step{};
  bool refreshes = false;  // A kept day is read again, and replaced if more of it is now there.
};

}  // namespace sublet::cli
