// Preloaded into the server and the agent, so that a test can kill either at an exact step with no
// hook in the product. While the file named by CRASH_PLAN holds "COUNT MESSAGE", the process that
// logs that message for the COUNTth time removes the file and dies as by kill -9.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

void count_down(const char* plan, const void* line, size_t size) {
  FILE* file = std::fopen(plan, "r+e");
  if (file == nullptr) return;
  char text[100] = {};
  char* message = text;
  const long count =
      std::fgets(text, sizeof text, file) == nullptr ? 0 : std::strtol(text, &message, 10);
  if (count > 0 && memmem(line, size, message + 1, std::strlen(message + 1)) != nullptr) {
    if (count == 1) {
      unlink(plan);
      kill(getpid(), SIGKILL);
    }
    std::fseek(file, 0, SEEK_SET);
    std::fprintf(file, "%03ld%s", count - 1, message);
  }
  std::fclose(file);
}

}  // namespace

extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  const ssize_t written = syscall(SYS_write, descriptor, bytes, size);
  const char* plan = std::getenv("CRASH_PLAN");
  if (descriptor == STDERR_FILENO && plan != nullptr) count_down(plan, bytes, size);
  return written;
}
