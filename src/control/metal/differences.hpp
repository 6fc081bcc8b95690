// How a server differs from what it should be, in words. Each list is empty if it does not.
#pragma once

#include "protocol/metal.hpp"

namespace sublet::control::metal {

// Its model's baseline, and for all that this leaves out, what it had at enrolment.
protocol::BmcReading expected_of(protocol::BmcReading enrolled,
                                 const std::optional<protocol::MetalBaseline>& baseline);

std::vector<std::string> differences(const protocol::BmcReading& expected,
                                     const protocol::BmcReading& found);
std::vector<std::string> differences(const protocol::SeenHardware& expected,
                                     const protocol::SeenHardware& found);
// What the BMC lists and the installer cannot see, and so can neither check nor erase.
std::vector<std::string> unseen(const protocol::BmcReading& listed,
                                const protocol::SeenHardware& found);

}  // namespace sublet::control::metal
