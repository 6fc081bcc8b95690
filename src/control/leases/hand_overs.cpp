#include "control/leases/hand_overs.hpp"

#include "base/json.hpp"

namespace sublet::control::leases {

Result<> record_hand_over(Tx& tx, protocol::HandOver receipt) {
  receipt.at = tx.now();
  TRY(tx.execute("INSERT INTO hand_overs (id, lease, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                 fmt::format("{:09}/{}", receipt.run, receipt.lease), receipt.lease, receipt));
  return {};
}

Result<std::vector<protocol::HandOver>> hand_overs_of(Tx& tx, const Lease& lease) {
  std::vector<protocol::HandOver> all;
  for (const std::string& body : TRY(tx.select<std::string>(
           "SELECT body FROM hand_overs WHERE lease IN (SELECT id FROM leases WHERE id = ? OR "
           "leader = ?) ORDER BY id DESC LIMIT 100",
           lease.id, lease.id)))
    all.push_back(TRY(json::parse<protocol::HandOver>(body)));
  return all;
}

}  // namespace sublet::control::leases
