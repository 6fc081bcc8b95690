#include "control/fleet/disk_claims.hpp"

namespace sublet::control::fleet {

Result<> claim_disk(Tx& tx, const NodeId& node, std::string_view owner, int64_t bytes) {
  const DiskClaim claim{fmt::format("{}/{}", owner, node), node, bytes};
  TRY(tx.execute("DELETE FROM disk_claims WHERE id = ?", claim.id));
  return bytes > 0 ? tx.insert(claim) : Result<>();
}

}  // namespace sublet::control::fleet
