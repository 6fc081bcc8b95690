// The seed from which cloud-init's NoCloud source sets up a VM or a server.
#pragma once

#include "base/addresses.hpp"
#include "protocol/fittings.hpp"

namespace sublet::connectors::cloud_init {

struct Interface {
  std::string mac;
  std::string address;  // With its prefix length.
  std::optional<IpRange> gateway;
  std::optional<int> mtu;
};

struct Seed {
  std::string instance;
  std::string hostname;
  std::vector<std::string> authorized_keys;
  std::string host_key;  // The private one, as PEM.
  std::vector<Interface> interfaces;
  std::vector<IpRange> resolvers;
  std::vector<std::string> search;
  std::vector<protocol::Mount> volumes;  // By virtiofs, each tagged with its id.
  std::string last_script;               // Run once, late in the first boot.
  std::string user_data;
};

// By file name. Sublet's part is vendor data, so the tenant's user data stays as it was written.
Result<std::map<std::string, std::string>> files_of(const Seed& seed);
Result<std::string> iso_of(const Seed& seed);

}  // namespace sublet::connectors::cloud_init
