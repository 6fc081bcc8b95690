// The commands for BMCs and metal nodes, and what they share.
#pragma once

#include "cli/printing.hpp"
#include "protocol/metal.hpp"

namespace sublet::cli {

Command bmc_command();
Command admin_metal_command();

std::vector<Option> bmc_options();
Result<std::string> bmc_password_from(const Given& given);
std::vector<Row> rows_of(const protocol::BmcReading& found);

}  // namespace sublet::cli
