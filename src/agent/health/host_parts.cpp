#include "agent/health/host_parts.hpp"

#include <fcntl.h>
#include <linux/nvme_ioctl.h>
#include <sys/ioctl.h>

#include "base/text.hpp"

namespace sublet::agent {
namespace {

using protocol::Component;

// The first byte of the SMART log, whose bits the NVMe base specification gives.
std::optional<std::string> critical_warning(const host::Path& device) {
  constexpr std::array kWarnings{"it is short of spare blocks", "its temperature is out of range",
                                 "its media are failing", "it has become read-only",
                                 "its backup power has failed"};
  constexpr uint8_t kGetLogPage = 0x02;
  constexpr uint32_t kSmartLog = 0x02;
  std::array<uint8_t, 512> page{};
  nvme_admin_cmd command{.opcode = kGetLogPage,
                         .nsid = 0xFFFFFFFF,
                         .addr = reinterpret_cast<uint64_t>(page.data()),
                         .data_len = page.size(),
                         .cdw10 = ((page.size() / 4 - 1) << 16) | kSmartLog};
  const auto file = host::open_file(device, O_RDONLY);
  if (!file || ioctl(file->get(), NVME_IOCTL_ADMIN_CMD, &command) != 0) return std::nullopt;
  for (size_t bit = 0; bit < kWarnings.size(); ++bit) {
    if ((page[0] >> bit & 1) != 0) return kWarnings[bit];
  }
  return std::nullopt;
}

int64_t first_number(const host::Path& file) {
  const std::string value = host::read_value(file);
  return text::to_integer(value.substr(0, value.find_first_not_of("0123456789"))).value_or(0);
}

}  // namespace

std::vector<HostPart> read_host_parts(const host::Path& root) {
  constexpr int64_t kInfinibandType = 32, kActive = 4;
  std::vector<HostPart> parts;
  for (const host::Path& link : host::list_folder(root / "sys/class/net")) {
    // Virtual links and functions come and go, and a port's IP link would count it twice.
    if (!host::exists(link / "device") || host::exists(link / "device/physfn") ||
        first_number(link / "type") == kInfinibandType)
      continue;
    parts.push_back({Component::link, link.filename(),
                     host::read_value(link / "operstate") == "up"
                         ? std::max<int64_t>(first_number(link / "speed"), 1)
                         : 0});
  }
  for (const host::Path& adapter : host::list_folder(root / "sys/class/infiniband")) {
    for (const host::Path& port : host::exists(adapter / "device/physfn")
                                      ? std::vector<host::Path>()
                                      : host::list_folder(adapter / "ports"))
      parts.push_back({Component::link,
                       fmt::format("{}:{}", adapter.filename().native(), port.filename().native()),
                       first_number(port / "state") == kActive
                           ? std::max<int64_t>(1000 * first_number(port / "rate"), 1)
                           : 0});
  }
  for (const host::Path& drive : host::list_folder(root / "sys/class/nvme")) {
    if (host::read_value(drive / "transport") != "pcie") continue;
    // By its slot, since the kernel numbers drives afresh at each boot.
    const bool is_live = host::read_value(drive / "state") == "live";
    parts.push_back({Component::drive, "nvme-" + host::read_value(drive / "address"),
                     is_live ? 1 : 0,
                     is_live ? critical_warning(root / "dev" / drive.filename()) : std::nullopt});
  }
  return parts;
}

std::vector<FaultLog::Condition> conditions_of(std::vector<HostPart> parts, Bests& bests,
                                               Duration patience) {
  for (const auto& [name, level] : bests.all()) {
    if (std::ranges::count(parts, name, &HostPart::name) == 0)
      parts.push_back(
          {name.starts_with("nvme-") ? Component::drive : Component::link, name, 0, "it has gone"});
  }
  std::vector<FaultLog::Condition> found;
  for (const HostPart& part : parts) {
    const int64_t best = bests.raise(part.name, part.level);
    if (!part.complaint && part.level >= best) continue;
    const bool is_link = part.component == Component::link;
    const std::string why = part.complaint ? *part.complaint
                            : part.level == 0
                                ? "it is down"
                                : fmt::format("it runs at {} of {} Mb/s", part.level, best);
    found.push_back({{!is_link          ? "drive_failed"
                      : part.level == 0 ? "link_down"
                                        : "link_slow",
                      part.component, text::printable(part.name, 90), protocol::Remedy::inspect,
                      false, fmt::format("{}: {}", part.name, why)},
                     patience});
  }
  return found;
}

}  // namespace sublet::agent
