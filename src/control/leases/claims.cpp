#include "control/leases/claims.hpp"

#include "base/log.hpp"

namespace sublet::control::leases {

Result<std::vector<std::string>> gpus_of(Tx& tx, const LeaseId& lease) {
  return tx.select<std::string>(
      "SELECT gpu FROM claims WHERE lease = ? AND quarantined = 0 ORDER BY gpu", lease);
}

Result<std::vector<Claim>> claims_on(Tx& tx, const NodeId& node) {
  return tx.all<Claim>("WHERE node = ?", node);
}

Result<std::vector<Claim>> claim(Tx& tx, const Lease& lease, std::span<const std::string> gpus) {
  std::vector<Claim> claims;
  for (const std::string& gpu : gpus) {
    const Claim wanted{
        .gpu = gpu,
        .lease = lease.id,
        .node = *lease.node,
        .eighths = lease.eighths_of_each_gpu(),
        .isolation = lease.terms.isolation,
        .first_eighth = lease.hardware.share ? lease.hardware.share->first_eighth : std::nullopt};
    const auto taken =
        TRY(tx.value<int64_t>("SELECT COALESCE(SUM(eighths), 0) FROM claims WHERE gpu = ?", gpu));
    if (taken + wanted.eighths.count > Eighths::kPerGpu) {
      return fail(ErrorKind::contention, "contention", "{} was claimed meanwhile", gpu);
    }
    TRY(tx.insert(wanted));
    claims.push_back(wanted);
  }
  return claims;
}

Result<> give_up_claims(Tx& tx, const LeaseId& lease, std::span<const std::string> dirty) {
  for (const std::string& gpu : dirty) {
    if (TRY(tx.execute("UPDATE claims SET quarantined = 1 WHERE lease = ? AND gpu = ?", lease,
                       gpu)) > 0) {
      tx.after_commit(
          [gpu, lease] { log::warning("GPU quarantined", {{"gpu", gpu}, {"lease", lease}}); });
    }
  }
  TRY(tx.execute("DELETE FROM claims WHERE lease = ? AND quarantined = 0", lease));
  return {};
}

Result<> leave_behind(Tx& tx, Claim claim, int64_t run) {
  claim.quarantined = true;
  claim.left_by_run = run;
  return tx.insert(claim);
}

Result<> lift_quarantine(Tx& tx, const Claim& claim) {
  TRY(tx.execute("DELETE FROM claims WHERE gpu = ? AND lease = ? AND quarantined = 1", claim.gpu,
                 claim.lease));
  tx.after_commit([gpu = claim.gpu] { log::info("GPU left quarantine", {{"gpu", gpu}}); });
  return {};
}

}  // namespace sublet::control::leases
