// What Sublet has a BMC do. Each is safe to repeat. `system` is the host's path.
#pragma once

#include "connectors/redfish/inventory.hpp"

namespace sublet::connectors::redfish {

// These two wait until it is so.
Result<> power_on(Session& session, const std::string& system);
Result<> power_off(Session& session, const std::string& system);
Result<> ask_to_shut_down(Session& session, const std::string& system);

enum class BootFrom { network, media, disk };
// For the next boot only.
Result<> boot_from(Session& session, const std::string& system, BootFrom source);

Result<> insert_media(Session& session, const std::string& system, const std::string& url);
// Also whatever a tenant or anybody else left in.
Result<> eject_media(Session& session, const std::string& system);

// Those that differ are set, and take effect at the next boot.
Result<> set_bios(Session& session, const std::string& system, const protocol::NamedValues& wanted);
// Of the account that is logged in.
Result<> set_password(Session& session, const std::string& password);
// The host runs on.
Result<> restart_bmc(Session& session);

}  // namespace sublet::connectors::redfish
