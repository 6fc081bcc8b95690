// sublet diagnose
#include "agent/settings.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::cli {
namespace {

Result<std::string> read_log(const std::string& path) {
  const auto start = path == "-" ? Result<std::string>() : host::read_file(path, 8);
  for (const auto& [magic, advice] :
       {std::pair{"\x1f\x8b", "is compressed; pipe it through zcat, and give -"},
        {"\xfd"
         "7zXZ",
         "is compressed; pipe it through xzcat, and give -"},
        {"\x28\xb5\x2f\xfd", "is compressed; pipe it through zstdcat, and give -"},
        {"PK\x03\x04", "is a zip archive; unpack it first"},
        {"LPKSHHRH", "is a journal's own file; pipe `journalctl -k --file FILE`, and give -"}}) {
    if (start && start->starts_with(magic)) return invalid("{} {}", path, advice);
  }
  return read_input(path, 512 * kMiB);
}

void print_incidents(const planning::LogDiagnosis& diagnosis) {
  std::vector<Row> rows{{"PCI", "ACTION", "FINDINGS", "WORST"}};
  for (const planning::LogIncident& incident : diagnosis.incidents)
    rows.push_back({incident.pci, std::string(name_of(incident.action)),
                    std::to_string(incident.findings), incident.worst});
  diagnosis.incidents.empty()
      ? print_line(fmt::format("No GPU errors in {}.", text::count_of(diagnosis.lines, "line")))
      : print_rows(rows);
  if (diagnosis.ignored_lines > 0)
    tell(fmt::format(
        "Left out: {} with an Xid that is cut short, or that the kernel's driver did not write.",
        text::count_of(diagnosis.ignored_lines, "line")));
}

Result<> diagnose(const Given& given) {
  const planning::XidTable table =
      TRY(agent::xid_table_of({.xid_table = TRY(given.get("--xid-table")).value_or("")}));
  if (given.has("--print-table")) {
    fmt::print("{}", table.csv());
    return {};
  }
  if (!given.has("KERNEL_LOG"))
    return invalid("give a kernel log, or - for standard input: sudo dmesg | sublet diagnose -");
  return show(given,
              Result<planning::LogDiagnosis>(
                  planning::diagnose_log(table, TRY(read_log(given.text("KERNEL_LOG"))))),
              &print_incidents);
}

}  // namespace

Command diagnose_command() {
  return {"diagnose",
          "Find GPU faults in a saved kernel log, by the agent's rules; needs no server",
          {{"KERNEL_LOG", "",
            "From dmesg, syslog, journalctl or /dev/kmsg, up to 512 MiB; - for standard input"},
           {"--xid-table", "CSV", "Rows that replace the built-in table's"},
           flag("--print-table", "Print the Xid table instead"),
           json_flag()},
          &diagnose,
          "The exit status is 0 whatever it finds. --json lists each finding, in order."};
}

}  // namespace sublet::cli
