// Arithmetic on a support tier's working hours, in its own time zone.
#pragma once

#include "protocol/support.hpp"

namespace sublet::control::tickets {

Result<> check(const protocol::CoveredHours& hours);
// How much of the interval lies within the hours.
Duration covered_between(const protocol::CoveredHours& hours, Time from, Time to);
// When that much covered time will have passed.
Time after_covered(const protocol::CoveredHours& hours, Time from, Duration span);

}  // namespace sublet::control::tickets
