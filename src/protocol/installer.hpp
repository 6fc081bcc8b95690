// What the server and the installer that it boots on a metal node say to each other.
#pragma once

#include "protocol/machines.hpp"
#include "protocol/wipes.hpp"

namespace sublet::protocol {

SUBLET_ENUM(JobKind, erase, install)

struct InstallerJob {
  JobKind kind{};
  std::string serial;  // The installer touches no machine that has another.
  std::optional<std::string> boot_drive;
  std::optional<ImageMap> image;
  std::string seed;  // cloud-init's ISO, in base64.
};
SUBLET_RECORD(InstallerJob, kind, serial, boot_drive, image, seed)

struct SeenDrive {
  bool operator==(const SeenDrive&) const = default;

  std::string serial;
  std::string model;
  int64_t bytes = 0;
};
SUBLET_RECORD(SeenDrive, serial, model, bytes)

struct SeenHardware {
  int64_t cpus = 0;
  int64_t memory_bytes = 0;
  std::vector<SeenDrive> drives;
  std::vector<std::string> gpus;
  std::vector<std::string> nvswitches;
  std::vector<std::string> adapters;

  static constexpr Note kNotes[] = {
      {"gpus", "Each one's PCI address, vendor and device, and its link's width."},
      {"adapters", "Ethernet and InfiniBand."}};
};
SUBLET_RECORD(SeenHardware, cpus, memory_bytes, drives, gpus, nvswitches, adapters)

struct InstallerProgress {
  std::string text;
};
SUBLET_RECORD(InstallerProgress, text)

struct InstallerResult {
  std::optional<std::string> failure;
  bool is_of_the_image = false;  // The failure is, and not the machine's.
  SeenHardware hardware;
  std::vector<Erasure> erasures;
};
SUBLET_RECORD(InstallerResult, failure, is_of_the_image, hardware, erasures)

}  // namespace sublet::protocol
