// Charts of GPU use, drawn in text.
#pragma once

#include "protocol/attribution.hpp"
#include "protocol/leases.hpp"
#include "protocol/pod_access.hpp"

namespace sublet::cli {

void print_use(const protocol::Lease& lease, const protocol::LeaseUse& use);
void print_attribution(const protocol::Attribution& attribution);
// "12.5%"
std::string percent_of(int64_t part, int64_t whole);

}  // namespace sublet::cli
