#include <cstdint>

#include "base/crypto.hpp"
#include "cli/commands.hpp"

// The static C++ library asks for arc4random, which glibc has only from 2.36.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" uint32_t __wrap_arc4random() {
  return static_cast<uint32_t>(sublet::SystemRandom().below(uint64_t{1} << 32));
}

int main(int count, char** values) {
  return sublet::cli::run_command_line(sublet::cli::all_commands(), {values + 1, values + count});
}
