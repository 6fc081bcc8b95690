// The whole tree of commands, and its branches.
#pragma once

#include "cli/session.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {

Command all_commands();

Command login_command();
Command launch_command();
std::vector<Command> lease_commands();
std::vector<Command> machine_commands();
Command images_command(Role side);
// From --user-data.
Result<std::optional<std::string>> user_data_from(const Given& given);
Command launch_for_command();
Command extend_command(Role side);
Command renew_command(Role side);
Command verify_command();
Command verify_payout_command();
std::vector<Command> market_commands();
Command supplier_command();
Command admin_suppliers_command();
Command payouts_command(Role side);
std::vector<Command> federation_commands();
Command analytics_command();
Command plan_command();
Command pack_command();
std::vector<Command> schedule_commands(Role side);
std::vector<Command> admin_pool_commands();
Command drain_command();
std::vector<Command> admin_repair_commands();
std::vector<Command> fault_commands();
Command outages_command(Role side);
std::vector<Command> network_commands(Role side);
std::vector<Command> storage_commands(Role side);
Command volumes_command(Role side);
Command buckets_command(Role side);
// NAME[:PATH][:ro]
Result<protocol::MountRequest> mount_from(std::string_view typed);
// NAME=VALUE, or a bare NAME for the value that it has here.
Result<protocol::Environment> variables_from(const Given& given, const std::string& option);
std::vector<Command> model_commands(Role side);
Command clusters_command(Role side);
std::vector<Command> cluster_host_commands();
Command batch_command();
Command memory_command();
Command trial_command();
Command diagnose_command();
Command sim_command();
Command sim_fault_command();
Option decimal_mark_option();
std::vector<Command> account_commands();
Command admin_nodes_command();
Command admin_offers_command();
Command admin_leases_command();
std::vector<Command> admin_finance_commands();
std::vector<Command> admin_capacity_commands();
Command admin_orgs_command();
std::vector<Command> admin_storefront_commands();
std::vector<Command> team_commands(Role side);
Command ticket_commands(Role side);
Command openapi_command();
Command reference_command();
std::vector<Command> admin_server_commands();
Command server_command();
std::vector<Command> node_commands();
std::vector<Command> gpu_commands();
Command demo_command();
std::vector<Command> completion_commands();

}  // namespace sublet::cli
