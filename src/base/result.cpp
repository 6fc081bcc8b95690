#include "base/result.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/log.hpp"

namespace sublet {

std::unexpected<Error> system_failure(std::string_view action, std::string_view subject) {
  const std::string reason = std::generic_category().message(errno);
  return internal("cannot {}{}{}: {}", action, subject.empty() ? "" : " ", subject, reason);
}

void require(bool holds, std::string_view what, std::source_location where) {
  if (holds) return;
  log::error("a bug stopped the program",
             {{"expected", what}, {"file", where.file_name()}, {"line", where.line()}});
  std::abort();
}

}  // namespace sublet
