// Kernel logs, in which tenants choose some of the words.
#include "base/json.hpp"
#include "base/text.hpp"
#include "fuzz/fuzzer.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::fuzz {
namespace {

const planning::XidTable& own_xids() {
  static const planning::XidTable table = *planning::XidTable::with();
  return table;
}

// Whatever follows these, the driver did not begin the message.
constexpr std::string_view kOthersHeaders[] = {
    "12,804,5100200,-;",                 // A program that wrote to /dev/kmsg.
    "6,805,5100300,-;traps: ",           // The kernel, about to name a process.
    "[ 5100.200300] traps: ",            // The same, in dmesg.
    "Jan  2 06:30:00 gpu1 train[41]: ",  // A program that wrote to syslog.
    "Jan  2 06:30:00 GPU1 train[41]: "};

void check_forgery(std::string_view words) {
  for (const std::string_view header : kOthersHeaders) {
    const std::string line = fmt::format("{}{}", header, words);
    if (planning::KernelLog(own_xids()).read(line))
      expect(false, "no finding in " + json::quote(line));
  }
}

const Fuzzer kKernelLog("kernel_log", 8000, [](std::string_view input) {
  check_forgery(input.substr(0, input.find('\n')));
  const planning::LogDiagnosis diagnosis = planning::diagnose_log(own_xids(), input);
  expect(std::ssize(diagnosis.findings) + diagnosis.ignored_lines <= diagnosis.lines,
         "a line counts once");
  int64_t gathered = 0;
  for (const planning::LogIncident& incident : diagnosis.incidents) gathered += incident.findings;
  expect(gathered == std::ssize(diagnosis.findings), "each finding is in one incident");
  for (const planning::LogFinding& finding : diagnosis.findings) {
    expect(finding.xid.has_value() != finding.sxid.has_value(), "a finding has one code");
    expect(planning::pci_slot(finding.pci) == finding.pci, "an address is in its one form");
    const auto incident =
        std::ranges::find(diagnosis.incidents, finding.pci, &planning::LogIncident::pci);
    expect(incident != diagnosis.incidents.end() && incident->action >= finding.action,
           "an incident takes its gravest remedy");
  }
});

}  // namespace
}  // namespace sublet::fuzz
