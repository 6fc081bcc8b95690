#include "control/storage/classes.hpp"

#include "control/metering/holdings.hpp"

namespace sublet::control::storage {

Result<std::vector<protocol::StorageClass>> storage_classes(Tx& tx, const Policy& policy) {
  using protocol::ServiceKind;
  using protocol::StorageKind;
  const auto some_node_has = [&](protocol::Feature feature) -> Result<bool> {
    return !TRY(tx.select<int64_t>("SELECT 1 FROM nodes WHERE removed = 0 AND host LIKE ? LIMIT 1",
                                   fmt::format(R"(%"features":[%"{}"%)", name_of(feature))))
                .empty();
  };
  const StoragePromise &shared = policy.storage.shared_terms,
                       &objects = policy.storage.object_terms;
  return std::vector<protocol::StorageClass>{
      {StorageKind::scratch, true,
       "One copy, on the lease's node. It survives a stop and a reboot, and goes with the lease or "
       "the node.",
       "None.", "None."},
      {StorageKind::block, TRY(some_node_has(protocol::Feature::volumes)),
       "One copy, on one node, with its snapshots. It outlives leases, and is lost if that node's "
       "disk is.",
       policy.storage.backups ? "To the operator's S3 server, when you ask or on your schedule. "
                                "Any node can restore one."
                              : "None: this cloud has no backup store.",
       "Files' contents and names, and backups, each volume with keys of its own.",
       TRY(metering::price_of(tx, ServiceKind::block_volumes))},
      {StorageKind::shared, TRY(some_node_has(protocol::Feature::shared_files)), shared.durability,
       shared.backup, shared.encryption, TRY(metering::price_of(tx, ServiceKind::shared_files))},
      {StorageKind::objects, policy.storage.objects.has_value(), objects.durability, objects.backup,
       objects.encryption, TRY(metering::price_of(tx, ServiceKind::objects))}};
}

}  // namespace sublet::control::storage
