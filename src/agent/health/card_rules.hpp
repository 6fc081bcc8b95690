// What a card's counters and sensors say of its health.
#pragma once

#include "agent/gpus/survey.hpp"
#include "agent/health/bests.hpp"
#include "agent/health/fault_log.hpp"

namespace sublet::agent {

// None of these impairs a lease: the card still works, and an error that stops it has an Xid.
std::vector<FaultLog::Condition> conditions_of(const Card& card, Bests& bests, Duration patience);

// "0 uncorrected memory errors, PCIe x16, 18 NVLinks, 34 °C"
std::string describe(const Vitals& vitals);

}  // namespace sublet::agent
