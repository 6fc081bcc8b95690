// A stand-in for nvidia-smi. It lists the simulated cards that it can see, sets MIG mode and resets
// them.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "mig.hpp"

// The program is ROOT/usr/bin/nvidia-smi.
std::string sim::locate_root() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path().parent_path();
}

namespace {

using namespace sim;

void list_instances(const Driver& driver, const Card& card) {
  SharedCard* shared = driver.open(card, SharedCard::Use::management);
  const CardState state = shared == nullptr ? CardState() : shared->look();
  for (unsigned slot = 0, index = 0; slot < kSlots; ++slot) {
    const std::string device = capability_device(driver.root, capability_minor(card.minor, slot));
    if (!state.engines[slot].has_compute_instance || access(device.c_str(), R_OK) != 0) continue;
    const MigProfile& profile = mig_profile(state.engines[slot].profile);
    std::printf("  MIG %ug.%lugb Device %u: (UUID: %s)\n", profile.compute_slices,
                (mib_of(card, profile) + 1023) / 1024, index++, mig_uuid(card, slot).c_str());
  }
}

// Ends the card's faults whose files say "until-reset".
int reset(const Driver& driver, const std::string& uuid) {
  const auto card = std::ranges::find(driver.cards, uuid, &Card::uuid);
  SharedCard* shared = card == driver.cards.end() || driver.has_fault("lost", *card) ||
                               driver.has_fault("no-reset", *card) ||
                               access((driver.root + "/cards").c_str(), W_OK) != 0
                           ? nullptr
                           : driver.open(*card, SharedCard::Use::management);
  if (shared == nullptr || shared->look().bytes_in_use() > 0) {
    std::printf("%s could not be reset\n", uuid.c_str());
    return 255;
  }
  std::error_code error;
  for (const auto& fault : std::filesystem::directory_iterator(driver.root + "/faults", error)) {
    std::string cure;
    std::ifstream(fault.path()) >> cure;
    if (cure == "until-reset" && fault.path().native().ends_with("-" + std::to_string(card->minor)))
      std::filesystem::remove(fault, error);
  }
  std::printf("%s was reset\n", uuid.c_str());
  return 0;
}

int set_mig(const Driver& driver, const std::string& index, bool on) {
  const auto card = std::ranges::find(driver.cards, index,
                                      [](const Card& each) { return std::to_string(each.minor); });
  // Of the simulated models, only those with NVLink have MIG.
  SharedCard* shared = card == driver.cards.end() || card->nvlinks == 0 ||
                               access((driver.root + "/cards").c_str(), W_OK) != 0
                           ? nullptr
                           : driver.open(*card, SharedCard::Use::management);
  const bool done =
      shared != nullptr && shared->update(SharedCard::Dead::clear_away, [&](CardState& state) {
        if (state.bytes_in_use() > 0) return false;
        state.mig = on;
        state.engines = {};
        return true;
      });
  std::printf("%s MIG mode for GPU %s\n",
              !done ? "Cannot change"
              : on  ? "Enabled"
                    : "Disabled",
              index.c_str());
  return done ? 0 : 3;
}

}  // namespace

int main(int count, char** values) {
  const std::vector<std::string> words(values + 1, values + count);
  const Driver driver = Driver::load(locate_root());
  if (words.size() == 4 && words[0] == "-i" && words[2] == "-mig")
    return set_mig(driver, words[1], words[3] == "1");
  if (words.size() == 3 && words[0] == "--gpu-reset" && words[1] == "-i")
    return reset(driver, words[2]);
  if (!words.empty() &&
      (words.size() > 1 || (words[0] != "-L" && words[0] != "-q" && words[0] != "--list-gpus"))) {
    std::fputs(
        "This nvidia-smi is a simulation. It takes -L, -q, -i N -mig 0|1, or --gpu-reset -i "
        "UUID.\n",
        stderr);
    return 2;
  }
  if (driver.cards.empty()) {
    std::puts("No devices were found");
    return 6;
  }
  if (words.empty() || words[0] == "-q") {
    std::printf(
        "Simulated driver %s, CUDA %d.%d. These GPUs keep memory and time, but compute nothing.\n"
        "In the demo's image, `gpu-load info` shows memory and processes.\n",
        driver.version.c_str(), driver.cuda_version / 1000, driver.cuda_version % 1000 / 10);
  }
  for (int index = 0; const Card& card : driver.cards) {
    std::printf("GPU %d: %s (UUID: %s)\n", index++, card.name.c_str(), card.uuid.c_str());
    list_instances(driver, card);
  }
  return 0;
}
