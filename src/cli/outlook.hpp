// A capacity plan's outlook, for people.
#pragma once

#include "protocol/economics.hpp"

namespace sublet::cli {

// "62.5%"
std::string percent_text(Percent share);
void print_outlook(const protocol::CapacityPlan& plan, const protocol::Outlook& outlook);

}  // namespace sublet::cli
