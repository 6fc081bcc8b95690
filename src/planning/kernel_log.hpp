// Finds the NVIDIA driver's errors in a kernel log, from dmesg, syslog, the journal or /dev/kmsg.
//
// Tenants choose their processes' and files' names, and the kernel prints those. So a line counts
// only if the driver's words begin its message, and nothing is read from a name.
#pragma once

#include "planning/xid_table.hpp"

namespace sublet::planning {

struct LogFinding {
  std::optional<int> xid;
  std::string pci;
  protocol::Remedy action{};
  std::optional<int> sxid;
  std::string meaning;
  std::optional<int> pid;
};
SUBLET_RECORD(LogFinding, xid, pci, action, sxid, meaning, pid)

// "0000:9b:00", from that or from NVML's "00000000:9B:00.0". Empty if it is no address.
std::optional<std::string> pci_slot(std::string_view address);

// "Xid 79, the GPU fell off the bus"
std::string describe(const LogFinding& finding);
// For an event from NVML, which has the code alone. Codes that need their text give `none`.
LogFinding finding_of_event(const XidTable& table, int xid, std::string pci);

class KernelLog {
 public:
  explicit KernelLog(const XidTable& table) : table_(table) {}

  // Takes the lines in their order, since one message may span three.
  std::optional<LogFinding> read(std::string_view line);
  // Lines with an Xid that the kernel's driver did not write, or that were cut short.
  int64_t ignored() const { return ignored_; }

 private:
  std::optional<LogFinding> read_message(std::string_view message);
  LogFinding off_the_bus(std::string pci) const;

  const XidTable& table_;
  std::optional<std::string> falling_;  // The GPU of a three-line message that has begun.
  int lines_left_ = 0;
  bool after_header_ = false;
  int64_t ignored_ = 0;
};

// All the findings on one device. A storm is one of these.
struct LogIncident {
  std::string pci;
  protocol::Remedy action{};
  int64_t findings = 0;
  std::string worst;
};
SUBLET_RECORD(LogIncident, pci, action, findings, worst)

struct LogDiagnosis {
  std::vector<LogFinding> findings;
  std::vector<LogIncident> incidents;
  int64_t lines = 0;
  int64_t ignored_lines = 0;
};
SUBLET_RECORD(LogDiagnosis, findings, incidents, lines, ignored_lines)

LogDiagnosis diagnose_log(const XidTable& table, std::string_view log);

}  // namespace sublet::planning
