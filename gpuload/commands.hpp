// What gpu-load can do. Each prints lines of JSON, and throws when it fails.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuload {

struct Options {
  std::string path = "plain";
  int64_t hold_seconds = 0;
  std::vector<int64_t> kernel_us{1000};
  int64_t graph_kernels = 0;
  int64_t step_ms = 20;
  int64_t rest_ms = 0;
  int64_t seconds = 10;
  int64_t mib = 0;
};

void allocate(uint64_t mib, const Options& options);
void print_views();
void spin(const Options& options);
void validate(const Options& options);
void time_launches();
void start_toolkit(const std::string& folder);

}  // namespace gpuload
