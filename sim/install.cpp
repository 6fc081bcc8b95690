// Lays out a simulated driver beneath a folder, as a real one is laid out beneath /.
// Running it again keeps the cards' UUIDs, and replaces the driver with the profile's.
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "mig.hpp"

namespace {

namespace fs = std::filesystem;

struct Profile {
  std::string_view key;
  std::string_view name;
  std::string_view driver;
  int cuda;
  int total_mib;
  int reserved_mib;
  int nvlinks;
};

// Names, versions and memory sizes are those in the nvidia-smi captures published by
// nvidia_gpu_exporter (Utku Özdemir and contributors, MIT). Those show one card each; the
// two-socket board around the cards is our own, and so are the version of h100-r615
// and all of mi300x but the data sheet's 192 GB.
constexpr std::array kProfiles{
    Profile{"h100", "NVIDIA H100 80GB HBM3", "590.48.01", 13010, 81559, 479, 18},
    Profile{"h100-r615", "NVIDIA H100 80GB HBM3", "615.00", 13040, 81559, 479, 18},
    Profile{"h200", "NVIDIA H200", "590.48.01", 13010, 143771, 614, 18},
    Profile{"l40s", "NVIDIA L40S", "595.80", 13020, 46068, 609, 0},
    Profile{"mi300x", "AMD Instinct MI300X", "6.12.12", 0, 196592, 283, 0}};

std::string kept_uuid(const fs::path& file) {
  std::string uuid;
  if (std::ifstream(file) >> uuid) return uuid;
  std::random_device random;
  uuid = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  for (char& c : uuid) c = c == 'x' ? "0123456789abcdef"[random() % 16] : c;
  std::ofstream(file) << uuid << '\n';
  return uuid;
}

// Has the numbers of /dev/null, so that it is harmless to open.
void make_device(const fs::path& path) {
  if (!fs::exists(path) && mknod(path.c_str(), S_IFCHR, makedev(1, 3)) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path.native());
  }
  fs::permissions(path, fs::perms(0666));
}

// One that is in use is kept, since pods have it mounted.
void make_card(const fs::path& path) {
  std::error_code error;
  if (fs::file_size(path, error) == sim::SharedCard::kFileSize) return;
  fs::remove(path);
  std::ofstream(path).close();
  fs::resize_file(path, sim::SharedCard::kFileSize);
  fs::permissions(path, fs::perms(0666));
}

void list_capabilities(const fs::path& file, int cards) {
  std::ofstream list(file);
  list << "config 1\nmonitor 2\n";
  for (int card = 0; card < cards; ++card) {
    for (unsigned slot = 0; slot < sim::kSlots; ++slot) {
      const std::string instance = "gpu" + std::to_string(card) + "/gi" + std::to_string(slot + 1);
      const unsigned minor = sim::capability_minor(card, slot);
      list << instance << "/access " << minor << '\n'
           << instance << "/ci0/access " << minor + 1 << '\n';
    }
  }
}

// A reboot gives the machine a new boot id, and ends the faults that a reset or a reboot ends.
constexpr const char* kSystemctl = R"(#!/bin/sh
cd "$(dirname "$0")/../.." || exit 1
case $1 in
  is-active) [ ! -e "faults/down-$3" ] ;;
  reboot)
    [ ! -e faults/no-reboot ] || exit 0
    for fault in faults/*; do
      if grep -qs '^until-' "$fault"; then rm "$fault"; fi
    done
    cat /proc/sys/kernel/random/uuid >boot_id && mv boot_id proc/sys/kernel/random/boot_id
    ;;
  *) exit 1 ;;
esac
)";

void write_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  std::ofstream(path) << content;
}

// The machine around the cards: its kernel's log, two InfiniBand ports, a drive and a way to
// reboot.
void make_machine(const fs::path& root) {
  write_file(root / "dev/kmsg", "");
  write_file(root / "events", "");
  if (const fs::path boot = root / "proc/sys/kernel/random/boot_id"; !fs::exists(boot))
    write_file(boot, "first-boot\n");
  for (const char* adapter : {"mlx5_0", "mlx5_1"}) {
    const fs::path port = root / "sys/class/infiniband" / adapter / "ports/1";
    write_file(port / "state", "4: ACTIVE\n");
    write_file(port / "rate", "400 Gb/sec (4X NDR)\n");
  }
  for (const auto& [name, value] :
       {std::pair{"state", "live\n"}, {"transport", "pcie\n"}, {"address", "0000:01:00.0\n"}})
    write_file(root / "sys/class/nvme/nvme0" / name, value);
  write_file(root / "usr/bin/systemctl", kSystemctl);
  fs::permissions(root / "usr/bin/systemctl", fs::perms(0755));
}

// The kernel numbers render nodes from 128.
void install_amd(const fs::path& root, const Profile& profile, int cards) {
  umask(022);
  fs::remove_all(root / "opt");
  for (const char* folder : {"cards", "faults", "dev/dri", "opt/rocm/lib"})
    fs::create_directories(root / folder);
  fs::copy_file(fs::canonical("/proc/self/exe").parent_path() / "libamd_smi.so",
                root / "opt/rocm/lib/libamd_smi.so");
  write_file(root / "opt/rocm/.info/version", "6.4.1-83\n");
  make_machine(root);
  make_device(root / "dev/kfd");
  std::ofstream list(root / "opt/rocm/simulated-cards");
  list << profile.driver << '\n';
  for (int card = 0; card < cards; ++card) {
    const std::string node = "renderD" + std::to_string(128 + (8 * card));
    const int bus = 0x18 + (12 * card);
    std::array<char, 16> address{};
    std::snprintf(address.data(), address.size(), "0000:%02x:00.0", bus);
    make_device(root / "dev/dri" / node);
    fs::create_directories(root / "sys/bus/pci/devices" / address.data() / "drm" / node);
    list << card << ' ' << kept_uuid(root / "cards" / std::to_string(card)).substr(4) << ' ' << bus
         << ' ' << 2 * card / cards << ' ' << profile.total_mib << ' ' << profile.reserved_mib
         << ' ' << profile.name << '\n';
  }
}

void install(const fs::path& root, const Profile& profile, int cards) {
  umask(022);
  const fs::path own = fs::canonical("/proc/self/exe").parent_path();
  const fs::path firmware = root / "lib/firmware/nvidia" / profile.driver;
  fs::remove_all(root / "lib");
  fs::remove_all(root / "usr");
  for (const fs::path& folder :
       {root / "cards", firmware, root / "usr/lib64", root / "usr/bin", root / "dev/nvidia-caps",
        root / "faults", root / "proc/driver/nvidia-caps"}) {
    fs::create_directories(folder);
  }
  for (const std::string name : {"libnvidia-ml.so.", "libcuda.so."}) {
    const std::string library = name + std::string(profile.driver);
    fs::copy_file(own / (name + "1"), root / "usr/lib64" / library);
    fs::create_symlink(library, root / "usr/lib64" / (name + "1"));
  }
  for (const char* name : {"nvidia-smi", "nvidia-cuda-mps-control"})
    fs::copy_file(own / name, root / "usr/bin" / name);
  list_capabilities(root / "proc/driver/nvidia-caps/mig-minors", cards);
  make_machine(root);
  for (const char* name : {"nvidiactl", "nvidia-uvm", "nvidia-uvm-tools"})
    make_device(root / "dev" / name);

  std::ofstream file(firmware / "gsp_simulated.bin");
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << profile.driver << ' ' << profile.cuda << '\n';
  for (int minor = 0; minor < cards; ++minor) {
    make_card(root / "dev" / ("nvidia" + std::to_string(minor)));
    const std::string uuid = kept_uuid(root / "cards" / std::to_string(minor));
    file << minor << ' ' << uuid << " SIM" << uuid.substr(4, 8) << ' ' << 0x18 + 12 * minor << ' '
         << 2 * minor / cards << ' ' << profile.nvlinks << ' ' << profile.total_mib << ' '
         << profile.reserved_mib << ' ' << profile.name << '\n';
  }
  file.close();
}

}  // namespace

int main(int count, char** values) {
  const auto* profile = std::ranges::find(kProfiles, count > 2 ? values[2] : "h100", &Profile::key);
  const long cards = count > 3 ? std::strtol(values[3], nullptr, 10) : 8;
  if (count < 2 || count > 4 || profile == kProfiles.end() || cards < 1 || cards > 16) {
    std::fputs("usage: install-driver FOLDER [h100|h100-r615|h200|l40s|mi300x] [CARDS, 1 to 16]\n",
               stderr);
    return 2;
  }
  try {
    const fs::path root = values[1];
    if (fs::exists(root) && !fs::is_empty(root) && !fs::exists(root / "cards")) {
      throw std::runtime_error(root.native() + " holds something else; give an empty folder");
    }
    (profile->cuda == 0 ? install_amd : install)(root, *profile, static_cast<int>(cards));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "install-driver: %s\n", error.what());
    return 1;
  }
  return 0;
}
