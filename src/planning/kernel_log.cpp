#include "planning/kernel_log.hpp"

#include "base/text.hpp"
#include "planning/log_lines.hpp"

namespace sublet::planning {
namespace {

using protocol::Remedy;

constexpr int kOffTheBus = 79;
constexpr int kRecoveryNamed = 154;
constexpr std::string_view kFallen = "fallen off the bus";

bool is_nvlink5(int xid) { return xid >= 144 && xid <= 150; }

bool skip(std::string_view& rest, std::string_view start) {
  if (!rest.starts_with(start)) return false;
  rest.remove_prefix(start.size());
  return true;
}

std::optional<int> take_number(std::string_view& rest) {
  const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
  const auto number = digits <= 9 ? text::to_integer(rest.substr(0, digits)) : std::nullopt;
  rest.remove_prefix(digits);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

// "(PCI:0000:9b:00): 119," and what follows.
struct Report {
  std::string pci;
  int code = 0;
  std::string_view rest;
};

std::optional<Report> read_report(std::string_view rest) {
  if (!skip(rest, "(")) return std::nullopt;
  skip(rest, "PCI:");
  const size_t end = rest.find("): ");
  // Newer drivers name a MIG instance after the address.
  const auto pci = end == std::string_view::npos
                       ? std::nullopt
                       : pci_slot(rest.substr(0, std::min(end, rest.find(' '))));
  if (!pci) return std::nullopt;
  rest.remove_prefix(end + 3);
  const auto code = take_number(rest);
  if (!code || !skip(rest, ",")) return std::nullopt;
  return Report{*pci, *code, text::trim(rest)};
}

// The process's name comes before the driver's own words, so these two read from the end.
Remedy recovery_named(std::string_view words, Remedy otherwise) {
  if (words.ends_with("(None)")) return Remedy::none;
  return words.ends_with("(Node Reboot Required)") && otherwise >= Remedy::reset_gpu
             ? std::max(otherwise, Remedy::reboot_node)
             : otherwise;
}

bool is_nonfatal(std::string_view words) {
  const size_t end = words.rfind(" XC");
  return end != std::string_view::npos && text::trim(words.substr(0, end)).ends_with("Nonfatal");
}

LogFinding judge_xid(const XidTable& table, Report report) {
  XidRule rule = table.xid(report.code);
  if (report.code == kRecoveryNamed) rule.action = recovery_named(report.rest, rule.action);
  if (is_nvlink5(report.code) && is_nonfatal(report.rest)) rule.action = Remedy::none;
  return {report.code,  report.pci,
          rule.action,  std::nullopt,
          rule.meaning, skip(report.rest, "pid=") ? take_number(report.rest) : std::nullopt};
}

LogFinding judge_sxid(const XidTable& table, const Report& report) {
  const XidRule rule =
      table.sxid(report.code)
          .value_or(report.rest.starts_with("Fatal")
                        ? XidRule{Remedy::reboot_node, "a fatal NVSwitch error"}
                        : XidRule{Remedy::none, "an NVSwitch error that is not fatal"});
  return {std::nullopt, report.pci, rule.action, report.code, rule.meaning};
}

// Colours, as `dmesg --color=always` and a terminal's log leave them.
std::string without_colours(std::string_view line) {
  std::string plain;
  for (size_t escape = 0; (escape = line.find("\x1b[")) != std::string_view::npos;) {
    plain += line.substr(0, escape);
    line.remove_prefix(
        std::min(line.find_first_not_of("0123456789;", escape + 2), line.size() - 1) + 1);
  }
  return plain += line;
}

}  // namespace

std::optional<std::string> pci_slot(std::string_view address) {
  const auto parts = text::split(address.substr(0, address.find('.')), ':');
  if (parts.size() != 3 || parts[0].size() < 4 || parts[0].size() > 8 || parts[1].size() != 2 ||
      parts[2].size() != 2)
    return std::nullopt;
  if (address.find_first_not_of("0123456789abcdefABCDEF:.") != std::string_view::npos)
    return std::nullopt;
  return fmt::format("{:04x}:{}:{}", *text::to_integer(parts[0], 16), text::lower(parts[1]),
                     text::lower(parts[2]));
}

std::string describe(const LogFinding& finding) {
  return fmt::format("{} {}, {}", finding.xid ? "Xid" : "SXid",
                     finding.xid ? *finding.xid : *finding.sxid, finding.meaning);
}

LogFinding finding_of_event(const XidTable& table, int xid, std::string pci) {
  const XidRule rule = table.xid(xid);
  return {xid, std::move(pci),
          xid == kRecoveryNamed || is_nvlink5(xid) ? Remedy::none : rule.action, std::nullopt,
          rule.meaning};
}

LogFinding KernelLog::off_the_bus(std::string pci) const {
  return finding_of_event(table_, kOffTheBus, std::move(pci));
}

std::optional<LogFinding> KernelLog::read_message(std::string_view message) {
  if (skip(message, "nvidia-nvswitch")) {
    const auto report =
        take_number(message) && skip(message, ": SXid ") ? read_report(message) : std::nullopt;
    // The lines that follow an SXid repeat its number, and add only detail.
    if (!report || report->rest.starts_with("Severity ") || report->rest.starts_with("Data {"))
      return std::nullopt;
    return judge_sxid(table_, *report);
  }
  if (!skip(message, "NVRM: ")) return std::nullopt;
  if (skip(message, "Xid ")) {
    const auto report = read_report(message);
    ignored_ += report ? 0 : 1;
    return report ? std::optional(judge_xid(table_, *report)) : std::nullopt;
  }
  if (skip(message, "The NVIDIA GPU ")) {
    falling_ = pci_slot(message.substr(0, message.find_first_not_of("0123456789abcdefABCDEF:.")));
    lines_left_ = 2;
    if (falling_ && message.contains(kFallen))
      return off_the_bus(*std::exchange(falling_, std::nullopt));
  } else if (skip(message, "GPU ")) {
    skip(message, "at ");
    const size_t end = message.find(": GPU has fallen off the bus");
    const auto pci =
        end == std::string_view::npos ? std::nullopt : pci_slot(message.substr(0, end));
    if (pci) return off_the_bus(*pci);
  }
  return std::nullopt;
}

std::optional<LogFinding> KernelLog::read(std::string_view given) {
  std::string line = without_colours(given);
  if (line.starts_with('{') && (line.contains("NVRM") || line.contains("SXid")))
    line = kernel_message_in_json(line).value_or(line);
  if (text::trim(line).empty()) return std::nullopt;
  // A message with a line break in it goes on under the header, indented. A file's name can have
  // one.
  const bool goes_on = after_header_ && (line.front() == ' ' || line.front() == '\t');
  const size_t start = std::min(line.find("NVRM: "), line.find("nvidia-nvswitch"));
  if (!goes_on) after_header_ = start != line.find_first_not_of(" \t");
  if (start == std::string::npos) return std::nullopt;

  const std::string_view message = text::trim(std::string_view(line).substr(start));
  const bool has_header = is_kernel_header(std::string_view(line).substr(0, start));
  if (falling_ && lines_left_-- > 0 && has_header &&
      message.starts_with(fmt::format("NVRM: {}", kFallen)))
    return off_the_bus(*std::exchange(falling_, std::nullopt));
  if (lines_left_ <= 0) falling_.reset();
  if (has_header && !goes_on) return read_message(message);
  ignored_ += message.contains("Xid (") ? 1 : 0;
  return std::nullopt;
}

LogDiagnosis diagnose_log(const XidTable& table, std::string_view log) {
  LogDiagnosis diagnosis;
  KernelLog reader(table);
  std::string lines(log);
  if (!lines.contains('\n')) std::ranges::replace(lines, '\r', '\n');
  std::map<std::string, size_t> places;
  for (const std::string_view line : text::split(lines, '\n')) {
    diagnosis.lines += text::trim(line).empty() ? 0 : 1;
    auto finding = reader.read(line);
    if (!finding) continue;
    const auto [place, is_new] = places.try_emplace(finding->pci, diagnosis.incidents.size());
    LogIncident& incident = is_new ? diagnosis.incidents.emplace_back(finding->pci)
                                   : diagnosis.incidents[place->second];
    if (incident.findings++ == 0 || finding->action > incident.action) {
      incident.action = finding->action;
      incident.worst = describe(*finding);
    }
    diagnosis.findings.push_back(*std::move(finding));
  }
  diagnosis.ignored_lines = reader.ignored();
  return diagnosis;
}

}  // namespace sublet::planning
