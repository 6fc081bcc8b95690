#include "control/leases/wipe_receipts.hpp"

#include "control/identity/owned.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::leases {

Result<> record_wipe(Tx& tx, protocol::WipeReceipt receipt) {
  using protocol::WipeResult;
  constexpr size_t kMostErasures = 32;
  receipt.at = tx.now();
  receipt.erasures.resize(std::min(receipt.erasures.size(), kMostErasures));
  std::vector<std::string> failed;
  for (protocol::Erasure& erasure : receipt.erasures) {
    erasure.thing = text::printable(erasure.thing);
    erasure.method = text::printable(erasure.method, 400);
    receipt.result = std::max(receipt.result, erasure.result);
    if (erasure.result == WipeResult::failed) failed.push_back(erasure.thing);
  }
  const auto before = TRY(tx.find<protocol::WipeReceipt>("WHERE subject = ?", receipt.subject));
  if (before && before->erasures == receipt.erasures) return {};
  TRY(before ? tx.update(receipt) : tx.insert(receipt));
  if (failed.empty() || (before && before->result == WipeResult::failed)) return {};
  return notifications::tell_staff(
      tx, {protocol::NoticeType::wipe_failed, receipt.org, std::nullopt, receipt.subject,
           fmt::format("The wipe of {} failed", receipt.subject),
           fmt::format("Not erased: {}. The capacity stays off sale, and the wipe is tried again. "
                       "The agent's log has the cause.",
                       text::join(failed, "; ")),
           "/storage"});
}

Result<store::PageOf<protocol::WipeReceipt>> wipe_receipts(
    Tx& tx, const std::optional<identity::Tenant>& tenant, const protocol::WipeQuery& query,
    const store::PageRequest& page) {
  store::Where where = identity::rows_of(tenant).given("result = ?", query.result);
  if (query.subject) where.add("subject = ? OR name = ?", *query.subject, *query.subject);
  return store::page<protocol::WipeReceipt>(tx, page, where);
}

}  // namespace sublet::control::leases
