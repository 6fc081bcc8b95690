#include "driver.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace sim {

Driver Driver::load(const std::string& root) {
  Driver driver{.root = root};
  std::error_code error;
  const std::filesystem::directory_iterator versions(root + "/lib/firmware/nvidia", error);
  if (error || versions == std::filesystem::directory_iterator()) return driver;
  std::ifstream file(versions->path() / "gsp_simulated.bin");
  file >> driver.version >> driver.cuda_version;
  for (Card card; file >> card.minor >> card.uuid >> card.serial >> card.bus >> card.numa_node >>
                  card.nvlinks >> card.total_mib >> card.reserved_mib >> std::ws;) {
    std::getline(file, card.name);
    if (std::filesystem::exists(driver.device_of(card), error)) driver.cards.push_back(card);
  }
  return driver;
}

bool Driver::has_fault(const std::string& name) const {
  return access((root + "/faults/" + name).c_str(), F_OK) == 0;
}

}  // namespace sim
