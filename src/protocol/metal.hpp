// Nodes that are sold as whole servers, and what their BMCs say, on the wire.
#pragma once

#include "base/addresses.hpp"
#include "protocol/installer.hpp"

namespace sublet::protocol {

struct BmcPart {
  std::string path;
  std::string model;
  std::string serial;
  std::optional<std::string> uuid;
  int64_t bytes = 0;
  std::string health;

  static constexpr Note kNotes[] = {{"bytes", "0 where the BMC does not say."}};
};
SUBLET_RECORD(BmcPart, path, model, serial, uuid, bytes, health)

using NamedValues = std::map<std::string, std::string>;

struct BmcReading {
  std::string system;
  std::string power;
  std::vector<std::string> reset_types;
  std::string vendor;
  std::string model;
  std::string serial;
  std::string health;
  bool simulated = false;
  int64_t memory_bytes = 0;
  std::vector<BmcPart> gpus;
  std::vector<BmcPart> drives;
  std::vector<std::string> macs;
  std::vector<std::string> accounts;
  NamedValues firmware;
  NamedValues bios;
  std::string authentication;

  static constexpr Note kNotes[] = {{"system", "The Redfish path of the host."},
                                    {"bios", "Each attribute's value, as JSON."},
                                    {"authentication", "`session` or `basic`."}};
};
SUBLET_RECORD(BmcReading, system, power, reset_types, vendor, model, serial, health, simulated,
              memory_bytes, gpus, drives, macs, accounts, firmware, bios, authentication)

SUBLET_ENUM(BootMethod, pxe, media)
SUBLET_ENUM(MetalUse, metal, host)
SUBLET_ENUM(MetalStage, inspecting, erasing, restoring, ready, installing, booting, rented,
            stopping, stopped, hosting)

struct MetalSettings {
  std::string bmc;
  std::string bmc_user;
  std::optional<std::string> bmc_pin;
  bool bmc_unverified = false;
  std::string serial;
  std::string mac;
  std::optional<BootMethod> boot;
  std::optional<std::string> boot_drive;
  std::string address;
  IpRange gateway;
  std::string switch_;
  std::string port;
  std::optional<std::string> private_mac;
  std::optional<std::string> private_port;

  static constexpr Note kNotes[] = {
      {"bmc", "Its URL, such as `https://10.0.9.21`."},
      {"bmc_pin", "The SHA-256 of the BMC's public key, in base64, to trust in place of a CA."},
      {"bmc_unverified", "Trusts any certificate."},
      {"serial", "The server's serial number. No machine that has another is ever erased."},
      {"mac", "Of the port that it boots from and is reached by."},
      {"boot", "How the installer is started: `pxe` unless given."},
      {"boot_drive", "The serial number of the drive for images. The smallest unless given."},
      {"address", "Its tenants' address, with the prefix length: `203.0.113.21/24`."},
      {"switch_", "A name from the server's `metal.switches`."},
      {"private_mac", "With `private_port`: a second port, for tenants' private networks."}};
};
SUBLET_RECORD(MetalSettings, bmc, bmc_user, bmc_pin, bmc_unverified, serial, mac, boot, boot_drive,
              address, gateway, switch_, port, private_mac, private_port)

struct MetalEnrolment {
  std::string name;
  MetalSettings settings;
  std::string bmc_password;
  bool erase = false;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {
      {"name", "A new node's, or that of a node with no leases and no volumes."},
      {"bmc_password", "It is replaced with a random one at the first erase."},
      {"erase", "Must be true: every drive of the server is erased."}};
};
SUBLET_RECORD(MetalEnrolment, name, settings, bmc_password, erase, region)

struct MetalRetry {
  std::optional<MetalSettings> settings;
  std::optional<std::string> bmc_password;
  bool accept_hardware = false;

  static constexpr Note kNotes[] = {
      {"settings",
       "Replaces them all. While it has a lease, only `boot` and the BMC's can change."},
      {"accept_hardware", "Takes the parts, firmware and settings that it now has as its own."}};
};
SUBLET_RECORD(MetalRetry, settings, bmc_password, accept_hardware)

struct MetalUseChange {
  MetalUse use{};
  std::optional<std::string> image;
  std::optional<std::string> user_data;
  std::optional<std::string> ssh_public_key;

  static constexpr Note kNotes[] = {
      {"use", "`host` installs an agent, so that it is sold as pods and VMs."},
      {"image", "For `host`: one of the operator's, with Sublet and the GPU driver in it."},
      {"user_data", "For `host`. It runs before the node joins."},
      {"ssh_public_key", "For `host`: the operator's own keys."}};
};
SUBLET_RECORD(MetalUseChange, use, image, user_data, ssh_public_key)

struct MetalEntry {
  Time at;
  std::string message;
};
SUBLET_RECORD(MetalEntry, at, message)

struct MetalNode {
  NodeId id;
  std::string name;
  MetalSettings settings;
  MetalUse use{};
  MetalStage stage{};
  Time since;
  std::optional<std::string> progress;
  std::optional<std::string> trouble;
  std::optional<LeaseId> lease;
  std::optional<BmcReading> inventory;
  std::optional<SeenHardware> hardware;
  std::vector<MetalEntry> log;

  static constexpr Note kNotes[] = {
      {"trouble", "What needs a person. It has a repair, and is off sale."},
      {"inventory", "What its BMC said at enrolment. Lists leave it out."},
      {"hardware", "What the installer found at the first erase."}};
};
SUBLET_RECORD(MetalNode, id, name, settings, use, stage, since, progress, trouble, lease, inventory,
              hardware, log)

struct MetalBaseline {
  std::string model;
  NamedValues firmware;
  NamedValues bios;

  static constexpr Note kNotes[] = {
      {"model", "As its BMC gives it."},
      {"firmware", "From each name in the BMC's firmware inventory to its version."},
      {"bios", "From each attribute to its value as JSON, such as `\"Enabled\"` with the quotes."}};
};
SUBLET_RECORD(MetalBaseline, model, firmware, bios)

struct BmcPassword {
  std::string user;
  std::string password;
};
SUBLET_RECORD(BmcPassword, user, password)

}  // namespace sublet::protocol
