#include "agent/volumes/holder.hpp"

#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {

Result<> copy_files(const host::Path& from, const host::Path& to, const std::stop_token& stop) {
  const host::Outcome copied = TRY(host::execute(
      {.arguments = {"cp", "--archive", "--no-target-directory", from, to}}, 7 * 24h, stop));
  if (copied.status == 0) return {};
  if (copied.errors.contains("No space left") || copied.errors.contains("quota exceeded"))
    return fail(ErrorKind::conflict, "too_small",
                "there was not room for all its files; give the volume a larger size");
  return internal("cp failed: {}", text::printable(copied.errors, 1000));
}

std::string reason_for_tenant(const Error& error) {
  return error.kind == ErrorKind::internal || error.code == "missing_program"
             ? "its node failed at it; tell the operator if it goes on"
             : error.detail;
}

}  // namespace sublet::agent
