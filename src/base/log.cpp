#include "base/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "base/json.hpp"
#include "base/time.hpp"

namespace sublet::log {
namespace {

constexpr std::array<std::string_view, 4> kLevels{"debug", "info", "warning", "error"};

std::atomic<Level> least_level = Level::info;
thread_local int silences = 0;
std::mutex output;
thread_local std::string current_request;

}  // namespace

Field::Field(std::string_view name, std::string_view value)
    : name(name), json(json::quote(value)) {}

Result<> set_level(std::string_view name) {
  const auto* found = std::ranges::find(kLevels, name);
  if (found == kLevels.end()) return invalid("use debug, info, warning or error");
  least_level = static_cast<Level>(found - kLevels.begin());
  return {};
}

Silence::Silence() { ++silences; }
Silence::~Silence() { --silences; }

void write(Level level, std::string_view message, Fields fields) {
  if (level < least_level || silences > 0) return;
  std::string line =
      fmt::format(R"({{"time":"{}","level":"{}","message":{})", format_time(SystemClock().now()),
                  kLevels[static_cast<size_t>(level)], json::quote(message));
  if (!current_request.empty()) line += ",\"request_id\":" + json::quote(current_request);
  for (const Field& field : fields) line += fmt::format(",\"{}\":{}", field.name, field.json);
  line += "}\n";
  const std::scoped_lock lock(output);
  for (std::string_view left = line; !left.empty();) {
    const ssize_t written = ::write(STDERR_FILENO, left.begin(), left.size());
    if (written <= 0) return;
    left.remove_prefix(written);
  }
}

RequestScope::RequestScope(std::string_view request_id) { current_request = request_id; }
RequestScope::~RequestScope() { current_request.clear(); }

}  // namespace sublet::log
