// A stand-in for nvidia-smi that lists the simulated cards which are visible to it.
#include <cstdio>
#include <filesystem>
#include <string_view>

#include "driver.hpp"

// The program is ROOT/usr/bin/nvidia-smi.
std::string sim::locate_root() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path().parent_path();
}

int main(int count, char** values) {
  const std::string_view option = count == 2 ? values[1] : "";
  const bool brief = option == "-L" || option == "--list-gpus";
  if (count > 1 && !brief) {
    std::fputs("This nvidia-smi is a simulation. It takes -L, or no options.\n", stderr);
    return 2;
  }
  const sim::Driver driver = sim::Driver::load(sim::locate_root());
  if (driver.cards.empty()) {
    std::puts("No devices were found");
    return 6;
  }
  if (!brief) {
    std::printf("Simulated driver %s, CUDA %d.%d. These GPUs cannot compute.\n",
                driver.version.c_str(), driver.cuda_version / 1000,
                driver.cuda_version % 1000 / 10);
  }
  for (int index = 0; const sim::Card& card : driver.cards) {
    std::printf("GPU %d: %s (UUID: %s)\n", index++, card.name.c_str(), card.uuid.c_str());
  }
  return 0;
}
