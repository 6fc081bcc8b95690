// Parts a line of a saved log into the header that a log program wrote, and the kernel's message.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sublet::planning {

// Whether all of `prefix` is such a header: priorities, times, and a host with the kernel's tag.
bool is_kernel_header(std::string_view prefix);

// The message of a line of `journalctl -o json`, if the kernel wrote it.
std::optional<std::string> kernel_message_in_json(std::string_view line);

}  // namespace sublet::planning
