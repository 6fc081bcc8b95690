#include "control/inference/postings.hpp"

namespace sublet::control::inference {

Result<std::vector<Grant>> post(Tx& tx, const BillingPolicy& policy, const std::string& gateway,
                                std::span<const Parcel> parcels, std::span<const Want> wants) {
  std::set<OrgId> orgs;
  for (const Want& want : wants) orgs.insert(want.org);
  for (const Parcel& parcel : parcels) {
    for (const metering::TokenUse& use : parcel.uses) orgs.insert(use.org);
  }
  for (const OrgId& org : orgs) TRY(identity::lock(tx, org));
  const int64_t posted = TRY(last_posted(tx, gateway));
  for (const Parcel& parcel : parcels) {
    if (parcel.number <= posted) continue;
    for (const metering::TokenUse& use : parcel.uses) {
      // A database that was restored from a backup may not know the organisation.
      if (!TRY(tx.select<OrgId>("SELECT id FROM organisations WHERE id = ?", use.org)).empty())
        TRY(metering::record_tokens(tx, policy, use));
    }
    TRY(
        tx.execute("INSERT INTO spools (gateway, posted) VALUES (?, ?) ON CONFLICT (gateway) DO "
                   "UPDATE SET posted = excluded.posted",
                   gateway, parcel.number));
  }
  std::vector<Grant> grants;
  for (const Want& want : wants) {
    const metering::Room room = TRY(metering::room_for_tokens(tx, gateway, want.org, want.project));
    const Money needed = std::min(want.needed, room.amount);
    grants.push_back({needed + std::min(want.spare, (room.amount - needed).scaled(1, 4)), room});
    TRY(metering::allow(tx, gateway, want.org, want.project, grants.back().amount));
  }
  return grants;
}

Result<int64_t> last_posted(Tx& tx, const std::string& gateway) {
  return tx.value<int64_t>("SELECT COALESCE(MAX(posted), 0) FROM spools WHERE gateway = ?",
                           gateway);
}

}  // namespace sublet::control::inference
