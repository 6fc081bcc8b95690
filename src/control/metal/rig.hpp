// A metal node's BMC, switch ports and serial console, for one thread. It keeps the login.
#pragma once

#include "connectors/probes.hpp"
#include "connectors/redfish/actions.hpp"
#include "connectors/ssh.hpp"
#include "control/metal/records.hpp"
#include "host/process.hpp"
#include "store/database.hpp"

namespace sublet::control::metal {

// How a tenant's server is reached. A simulation has others.
struct Probes {
  std::function<bool(const Endpoint&, std::string_view)> shows_key = connectors::ssh::shows_key;
  std::function<bool(const Endpoint&)> is_reachable = [](const Endpoint& host) {
    return connectors::probe({&host, 1}).front().has_value();
  };
};

struct Works {
  store::Database& database;
  const Policy& policy;
  const crypto::Sealer& sealer;
  Probes probes;
};

class Rig {
 public:
  Rig(const Works& works, std::stop_token stop) : works_(works), stop_(std::move(stop)) {}

  Result<connectors::redfish::Session*> bmc(const Enrolled& metal);
  // So that new settings or a new password are used.
  void log_out();
  // The new one is stored first, so that no crash can leave the BMC with one that is not known.
  Result<> rotate_password(const Enrolled& metal);

  Result<> attach(const Enrolled& metal, const connectors::PortOrder& order) const;
  Result<bool> has_link(const Enrolled& metal, const connectors::PortOrder& order) const;

  // What the console has printed since the last call.
  Result<std::string> read_console(const Enrolled& metal);
  void close_console() { console_.reset(); }

 private:
  Result<> check_duty() const;
  Result<> open(const Enrolled& metal, const std::string& sealed_password);
  Result<> keep_password(const Enrolled& metal, const std::string& sealed) const;
  Result<connectors::SwitchSettings> switch_of(const Enrolled& metal) const;

  const Works& works_;
  std::stop_token stop_;
  std::optional<connectors::redfish::Session> session_;
  std::optional<host::Child> console_;
  host::Descriptor from_console_;
};

}  // namespace sublet::control::metal
