#include <cstdint>

#include "base/crypto.hpp"
#include "cli/commands.hpp"

// The static C++ library asks for arc4random, which glibc has only from 2.36.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" uint32_t __wrap_arc4random() {
  return static_cast<uint32_t>(sublet::SystemRandom().below(uint64_t{1} << 32));
}

// jemalloc's settings. Few arenas and small caches for each thread keep an idle process small, and
// its own thread gives free pages back.
extern "C" {
const char* malloc_conf =
    "narenas:2,tcache_max:1024,tcache_nslots_small_min:8,tcache_nslots_small_max:32,"
    "background_thread:true,max_background_threads:1,dirty_decay_ms:2000,muzzy_decay_ms:0";
}

int main(int count, char** values) {
  return sublet::cli::run_command_line(sublet::cli::all_commands(), {values + 1, values + count});
}
