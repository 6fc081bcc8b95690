#include "control/repair/automation.hpp"

#include "base/log.hpp"
#include "base/wording.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::repair {

Result<protocol::Automation> automation(Tx& tx) {
  auto state = TRY(tx.value<protocol::Automation>("SELECT halted, since, reason FROM automation"));
  if (state.since == Time()) state.since.reset();
  return state;
}

Result<protocol::Automation> set_halted(Tx& tx, bool halted, const std::string& reason) {
  if (TRY(tx.execute("UPDATE automation SET halted = ?, since = ?, reason = ? WHERE halted <> ?",
                     halted, tx.now(), halted ? std::optional(reason) : std::nullopt, halted)) == 0)
    return automation(tx);
  tx.notify(std::string(kRepairTopic));
  if (!halted) return automation(tx);
  tx.after_commit([reason] { log::warning("automatic repairs are halted", {{"reason", reason}}); });
  TRY(notifications::tell_staff(
      tx,
      {protocol::NoticeType::automation_halted, std::nullopt, std::nullopt, "automation",
       "Automatic repairs are halted",
       fmt::format(
           "{}. Faulty parts still go off sale and their meters still stop, but nothing is reset, "
           "rebooted or moved until you resume it.",
           reason),
       "/repairs"}));
  return automation(tx);
}

Result<> halt_if_too_many(Tx& tx, const RepairPolicy& policy) {
  const protocol::Automation state = TRY(automation(tx));
  if (state.halted) return {};
  const auto cordoned = TRY(tx.value<int64_t>(
      "SELECT COUNT(DISTINCT node) FROM repairs WHERE opened_at > ? AND reason = 'fault' AND "
      "(SELECT supplier FROM nodes WHERE id = node) IS NULL",
      std::max(tx.now() - policy.halt_window, state.since.value_or(Time()))));
  if (cordoned <= policy.halt_nodes) return {};
  const auto nodes =
      TRY(tx.value<int64_t>("SELECT COUNT(*) FROM nodes WHERE removed = 0 AND supplier IS NULL"));
  if (100 * cordoned <= policy.halt_percent * nodes) return {};
  TRY(set_halted(tx, true,
                 fmt::format("{} of {} nodes had a fault within {}", cordoned, nodes,
                             in_words(policy.halt_window))));
  return {};
}

}  // namespace sublet::control::repair
