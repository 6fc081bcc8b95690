#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <stdexcept>
#include <string_view>

#include "commands.hpp"

namespace {

constexpr const char* kUsage =
    R"(Usage: gpu-load COMMAND      Uses the first GPU through the CUDA driver API.

  alloc MIB      Take that much memory. The status is 0 if it was given, and 1 if not
    --path NAME        plain, pitch, managed, array, async, pool, virtual or graph (plain)
    --hold SECONDS     Keep it for this long
  info           Show the memory and processes that CUDA and NVML report
  spin           Keep the GPU busy, and print the work done after each step
    --seconds N        For this long (10)
    --kernel-us N,...  With kernels of these lengths, in turn (1000)
    --graph N          Launched as graphs of N kernels
    --step-ms N        Waiting for the GPU after this much work (20)
    --rest-ms N        And then idling for this long
  validate       Test the memory, the bandwidth and the arithmetic, and print what was found
    --mib N            Of this much memory (nearly all)
    --seconds N        With a burn of this long (10)
  launch-cost    Time an empty launch
  runtime DIR    Start the CUDA runtime and cuBLAS that are in that folder
)";

int64_t number(std::string_view text, int64_t least) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && value >= least && value <= 1'000'000'000)
    return value;
  throw std::invalid_argument("\"" + std::string(text) + "\" is not a whole number from " +
                              std::to_string(least) + " to 1000000000");
}

std::vector<int64_t> numbers(std::string_view list) {
  std::vector<int64_t> all;
  for (size_t comma = 0; comma != std::string_view::npos; list.remove_prefix(comma + 1)) {
    comma = list.find(',');
    all.push_back(number(list.substr(0, comma), 1));
  }
  return all;
}

gpuload::Options options_from(std::span<char*> words) {
  gpuload::Options options;
  for (; !words.empty(); words = words.subspan(2)) {
    const std::string name = words[0];
    if (words.size() < 2) throw std::invalid_argument(name + " needs a value");
    if (name == "--path") {
      options.path = words[1];
    } else if (name == "--kernel-us") {
      options.kernel_us = numbers(words[1]);
    } else if (name == "--hold") {
      options.hold_seconds = number(words[1], 0);
    } else if (name == "--seconds") {
      options.seconds = number(words[1], 0);
    } else if (name == "--mib") {
      options.mib = number(words[1], 2);
    } else if (name == "--graph") {
      options.graph_kernels = number(words[1], 1);
    } else if (name == "--step-ms") {
      options.step_ms = number(words[1], 1);
    } else if (name == "--rest-ms") {
      options.rest_ms = number(words[1], 0);
    } else {
      throw std::invalid_argument("there is no option " + name);
    }
  }
  return options;
}

bool run(std::span<char*> words) {
  const std::string_view command = words.empty() ? "" : words[0];
  if (command == "alloc" && words.size() > 1) {
    gpuload::allocate(number(words[1], 1), options_from(words.subspan(2)));
  } else if (command == "spin") {
    gpuload::spin(options_from(words.subspan(1)));
  } else if (command == "validate") {
    gpuload::validate(options_from(words.subspan(1)));
  } else if (command == "info" && words.size() == 1) {
    gpuload::print_views();
  } else if (command == "runtime" && words.size() == 2) {
    gpuload::start_toolkit(words[1]);
  } else if (command == "launch-cost" && words.size() == 1) {
    gpuload::time_launches();
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int count, char** values) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    if (run(std::span(values, count).subspan(1))) return 0;
    std::fputs(kUsage, stderr);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu-load: %s\n", error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) == nullptr ? 1 : 2;
  }
}
