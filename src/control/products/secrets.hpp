// The parts of an order that are kept sealed.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::products {

struct Secrets {
  protocol::Environment env;
  std::optional<protocol::RegistryLogin> registry_login;
  std::optional<std::string> member_key;
  std::optional<std::string> host_key;
  std::optional<std::string> user_data;
};
SUBLET_RECORD(Secrets, env, registry_login, member_key, host_key, user_data)

}  // namespace sublet::control::products
