// The node's faults, kept on disk so that no restart forgets one. Safe from any thread.
//
// An event, such as an Xid, is latched: only a validation that passes ends it. A condition, such as
// a link that is down, lasts for as long as its probe finds it.
#pragma once

#include <mutex>

#include "host/files.hpp"
#include "protocol/faults.hpp"
#include "protocol/leases.hpp"

namespace sublet::agent {

struct LoggedFault {
  protocol::Fault fault;
  std::string probe;  // Empty if it is latched.
  std::string last_boot;
  int64_t last_ms = 0;
  bool is_shown = true;
};
SUBLET_RECORD(LoggedFault, fault, probe, last_boot, last_ms, is_shown)

class FaultLog {
 public:
  struct Condition {
    protocol::Fault fault;
    Duration patience{};  // It is no fault unless it lasts this long.
  };
  struct Impairment {
    protocol::Failure failure;
    std::optional<Duration> exactly_at;
  };

  // With no file, it is kept only in memory. `ignore` lists codes and devices.
  FaultLog(host::Path file, std::string boot, std::vector<std::string> ignore = {});

  // These two return whether the server has anything new to hear. The same event again only adds to
  // its count; give a count of 0 for one that another source counts. One that is a program's is
  // over at once.
  bool latch(protocol::Fault fault, Duration at);
  bool set_conditions(const std::string& probe, const std::vector<Condition>& found, Duration at);
  // Ends what was latched on the device, unless it has happened again since the validation began.
  void validated(const std::string& device, Duration began);
  // Those of cards that were taken out. The server keeps its own record of them.
  void forget_cards_other_than(const std::set<std::string>& present);

  std::optional<Impairment> impairment_of(std::span<const std::string> gpus) const;
  std::vector<protocol::Fault> conditions_of(const std::string& device) const;
  std::vector<protocol::Fault> all() const;
  void acknowledge(std::span<const protocol::Fault> sent);
  // For one that is kept in memory, when the simulated machine starts again.
  void restart(std::string boot);

 private:
  bool is_ignored(const protocol::Fault& fault) const;
  LoggedFault* add(protocol::Fault fault, const std::string& probe, Duration at);
  void save() const;

  host::Path file_;
  std::string boot_;
  std::vector<std::string> ignore_;
  mutable std::mutex mutex_;
  std::vector<LoggedFault> entries_;
};

}  // namespace sublet::agent
