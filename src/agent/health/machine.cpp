#include "agent/health/machine.hpp"

#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {

Machine::Machine(host::Path driver_root) : driver_root_(std::move(driver_root)), root_("/") {
  std::error_code error;
  if (std::filesystem::is_regular_file(driver_root_ / "dev/kmsg", error)) root_ = driver_root_;
}

std::optional<host::Path> Machine::program(const std::string& name) const {
  if (name.contains('/'))
    return host::exists(name) ? std::optional<host::Path>(name) : std::nullopt;
  if (driver_root_ != "/" && host::exists(driver_root_ / "usr/bin" / name))
    return driver_root_ / "usr/bin" / name;
  return is_simulated() ? std::nullopt : host::find_program(name);
}

std::string Machine::os() {
  std::map<std::string_view, std::string> fields;
  const std::string release = host::read_value("/etc/os-release");
  for (const std::string_view line : text::split(release, '\n')) {
    std::string& value = fields[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
  }
  return std::string(text::trim(fields["ID"] + " " + fields["VERSION_ID"]));
}

}  // namespace sublet::agent
