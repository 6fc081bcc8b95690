// What VMs and whole servers have in common: their images, and what a node is told of them.
#pragma once

#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(Firmware, uefi, bios)
SUBLET_ENUM(ImageState, fetching, ready, failed, removed)

struct NewImage {
  std::string name;
  std::optional<std::string> standard;
  std::optional<std::string> url;
  std::optional<std::string> checksum;
  std::optional<std::string> checksum_url;
  std::optional<std::string> user;
  std::optional<Firmware> firmware;
  std::optional<std::string> family;
  std::optional<std::string> description;

  static constexpr Note kNotes[] = {
      {"standard", "One of `GET /standard-images`. It supplies whatever else is left out."},
      {"url", "A qcow2 or raw disk for x86-64, with cloud-init, over HTTP or HTTPS."},
      {"checksum", "The file's SHA-256 or SHA-512, in hexadecimal. Give this or `checksum_url`."},
      {"checksum_url", "A list such as SHA256SUMS that names the file."},
      {"user", "The image's default user, who is given the SSH keys."},
      {"firmware", "How a VM boots it: `uefi` unless given."},
      {"family", "An order that names a family gets its newest image. The name unless given."}};
};
SUBLET_RECORD(NewImage, name, standard, url, checksum, checksum_url, user, firmware, family,
              description)

struct MachineImage {
  ImageId id;
  std::optional<OrgId> org;
  std::string name;
  std::string family;
  std::string description;
  std::string user;
  Firmware firmware{};
  ImageState state{};
  std::optional<std::string> failure;
  std::string source;
  std::optional<std::string> checksum;
  std::optional<std::string> checksum_source;
  int64_t disk_bytes = 0;
  int64_t stored_bytes = 0;
  Time created_at;
  std::optional<Time> fetched_at;
  std::optional<Time> deprecated_at;

  static constexpr Note kNotes[] = {
      {"org", "Null for the operator's, which everybody may use."},
      {"source", "Its URL, without any password or query."},
      {"checksum", "Of the file as it was fetched."},
      {"checksum_source", "The list that the checksum came from. Null if it was given."},
      {"disk_bytes", "The least disk that it fits on."},
      {"deprecated_at", "From then on it takes no new orders. Leases that have it run on."}};
};
SUBLET_RECORD(MachineImage, id, org, name, family, description, user, firmware, state, failure,
              source, checksum, checksum_source, disk_bytes, stored_bytes, created_at, fetched_at,
              deprecated_at)

struct Deprecation {
  std::optional<Time> deprecated_at;

  static constexpr Note kNotes[] = {{"deprecated_at", "Null takes it back."}};
};
SUBLET_RECORD(Deprecation, deprecated_at)

struct ImagePiece {
  int64_t offset = 0;
  std::string sha256;
};
SUBLET_RECORD(ImagePiece, offset, sha256)

// An image as a raw disk. What no piece covers is zeros.
struct ImageMap {
  static constexpr int64_t kPieceBytes = 4 * kMiB;

  int64_t disk_bytes = 0;
  std::vector<ImagePiece> pieces;
};
SUBLET_RECORD(ImageMap, disk_bytes, pieces)

struct PieceQuery {
  int64_t offset = 0;
};
SUBLET_RECORD(PieceQuery, offset)

struct MachineSpec {
  ImageId image;
  Firmware firmware{};
  std::string user;
  std::string hostname;
  int64_t reboots = 0;
  int64_t reinstalls = 0;

  static constexpr Note kNotes[] = {
      {"reboots", "How many have been asked for, as with `reinstalls`."}};
};
SUBLET_RECORD(MachineSpec, image, firmware, user, hostname, reboots, reinstalls)

struct MachineOrder {
  MachineSpec spec;
  std::string host_key;  // The private one, as PEM.
  std::string user_data;
};
SUBLET_RECORD(MachineOrder, spec, host_key, user_data)

constexpr size_t kMostUserDataBytes = 64 * kKiB;

struct Reinstall {
  std::optional<std::string> image;
  std::optional<std::string> user_data;

  static constexpr Note kNotes[] = {{"image", "The one that it has, unless given."},
                                    {"user_data", "The order's, unless given."}};
};
SUBLET_RECORD(Reinstall, image, user_data)

}  // namespace sublet::protocol
