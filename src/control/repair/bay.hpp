// A locked node with its open repairs. They are changed here, and then filed together. The node's
// holds follow from them, so none can outlive its repair.
#pragma once

#include <list>

#include "control/fleet/inventory.hpp"
#include "control/leases/claims.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/repair/repairs.hpp"
#include "protocol/notifications.hpp"

namespace sublet::control::repair {

// Faults that the server finds by itself have this key and then their code.
constexpr std::string_view kServersOwn = "server/";

class Bay {
 public:
  static Result<Bay> of(Tx& tx, const Policy& policy, lifecycle::Tenancy& tenancy);

  const fleet::Node& node() const { return tenancy.node; }
  const fleet::Gpu* gpu(const std::string& uuid) const;
  Repair* repair_of(Component component, const std::string& device);
  bool is_going_down() const;
  // "GPU 3", "link ib0" or "the node".
  std::string name_of_part(const Repair& repair) const;
  // The leases that have claimed a GPU, or for any other part those that have claimed any.
  std::vector<leases::Lease*> holders(const Repair& repair);

  // Takes the part off sale, unless it has a repair already.
  Result<Repair*> open(Component component, const std::string& device, RepairReason reason,
                       const std::string& summary);
  // The same for a fault. One that is new stops the meters that it impairs, at its own time.
  Result<Repair*> add_fault(Component component, const std::string& device,
                            protocol::RepairFault fault, RepairReason reason = RepairReason::fault);
  // One of the server's own, which is new unless it is open.
  Result<Repair*> raise(Component component, const std::string& device, const std::string& code,
                        Remedy action, bool impairs, const std::string& detail);
  static void end_fault(Repair& repair, std::string_view code);

  void write_down(Repair& repair, std::string_view message);
  Result<> enter(Repair& repair, RepairState state, std::string_view message);
  Result<> close(Repair& repair, protocol::RepairOutcome outcome, std::string_view message);
  Result<> tell_staff(const Repair& repair, protocol::NoticeType type, std::string_view happened,
                      std::string_view message);
  Result<> tell_holders(const Repair& repair, std::string_view message, bool by_mail = false);

  // Saves what has changed, and tells the node. The caller then has its capacity observed.
  Result<> file();

  Tx& tx;
  const Policy& policy;
  lifecycle::Tenancy& tenancy;
  std::vector<fleet::Gpu> gpus;
  std::vector<leases::Claim> claims;
  std::list<Repair> repairs;  // Those that were closed here stay.

 private:
  Bay(Tx& tx, const Policy& policy, lifecycle::Tenancy& tenancy)
      : tx(tx), policy(policy), tenancy(tenancy) {}

  std::string orders() const;
  Result<> keep_holds();
  Result<> announce(Repair& repair);

  std::map<RepairId, std::string> as_filed_;
  std::string orders_as_filed_;
};

}  // namespace sublet::control::repair
