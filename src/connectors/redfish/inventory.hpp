// Reads what a server has and how it is, by following links alone. It changes nothing.
#pragma once

#include "connectors/redfish/session.hpp"
#include "protocol/metal.hpp"

namespace sublet::connectors::redfish {

// The host, which is the one system that can be reset. A GPU baseboard is a system too.
Result<Resource> host_system(Session& session);
// "On", "Off", "PoweringOn", "PoweringOff" or "Paused".
Result<std::string> power_of(const Resource& system);
// "OK", "Warning", "Critical", "Absent", or empty if it does not say.
std::string health_of(const Resource& part);
Result<std::vector<std::string>> reset_types_of(Session& session, const Resource& action);

Result<protocol::BmcReading> inspect(Session& session);

}  // namespace sublet::connectors::redfish
