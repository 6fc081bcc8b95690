#include "cli/commands.hpp"
#include "cli/kubernetes_commands.hpp"
#include "cli/metal_commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/tables.hpp"

namespace sublet::cli {

Command all_commands() {
  Command admin =
      group("admin", "Run the cloud, with an operator key",
            {admin_nodes_command(), admin_metal_command(), images_command(Role::operator_),
             admin_orgs_command(), admin_offers_command(), admin_leases_command(),
             clusters_command(Role::operator_),
             key_commands(Role::operator_, "Manage operator keys", {},
                          [](const Given&) { return "/operator/v1/api-keys"; })});
  for (const std::vector<Command>& branch :
       {admin_finance_commands(), admin_capacity_commands(), schedule_commands(Role::operator_),
        admin_pool_commands(), admin_repair_commands(), network_commands(Role::operator_),
        storage_commands(Role::operator_), model_commands(Role::operator_),
        admin_storefront_commands(),
        std::vector{admin_suppliers_command(), payouts_command(Role::operator_),
                    analytics_command()},
        federation_commands(), std::vector{ticket_commands(Role::operator_)},
        team_commands(Role::operator_), admin_server_commands()})
    admin.children.insert(admin.children.end(), branch.begin(), branch.end());
  admin.notes =
      "The operator listener and key come from SUBLET_OPERATOR_URL and SUBLET_OPERATOR_KEY, from\n"
      "SUBLET_URL and SUBLET_API_KEY, from `sublet login`, or, for root on the server, from\n"
      "/var/lib/sublet/operator.key.";

  Command root = group("sublet", "Sublet turns GPU servers into a cloud that their owner can sell.",
                       {login_command(), launch_command()});
  for (const std::vector<Command>& branch :
       {lease_commands(),
        machine_commands(),
        fault_commands(),
        network_commands(Role::tenant),
        storage_commands(Role::tenant),
        model_commands(Role::tenant),
        std::vector{clusters_command(Role::tenant)},
        schedule_commands(Role::tenant),
        std::vector{extend_command(Role::tenant), renew_command(Role::tenant),
                    balance_command(Role::tenant), usage_command(Role::tenant),
                    billing_group(Role::tenant), payments_group(Role::tenant),
                    invoices_group(Role::tenant), export_command(Role::tenant)},
        market_commands(),
        std::vector{supplier_command(), payouts_command(Role::tenant)},
        account_commands(),
        team_commands(Role::tenant),
        std::vector{ticket_commands(Role::tenant), admin, plan_command(), server_command(),
                    openapi_command(), reference_command()},
        node_commands(),
        gpu_commands(),
        kubernetes_commands(),
        cluster_host_commands(),
        std::vector{bmc_command(), diagnose_command(), demo_command(), sim_command()},
        completion_commands()}) {
    root.children.insert(root.children.end(), branch.begin(), branch.end());
  }
  root.notes =
      "SUBLET_URL and SUBLET_API_KEY take the place of `sublet login`. The exit status is 0, 1 if\n"
      "the operation failed, or 2 for bad usage or a bad input file.";
  return root;
}

}  // namespace sublet::cli
