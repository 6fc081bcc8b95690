#include "control/storage/volume_reports.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/leases/wipe_receipts.hpp"
#include "control/notifications/notices.hpp"
#include "control/storage/copies.hpp"
#include "control/storage/volumes.hpp"

namespace sublet::control::storage {
namespace {

using protocol::VolumeSeen;

constexpr std::string_view kOnNode = "WHERE node = ? OR left_on = ? ORDER BY id";

Result<std::string> unseal(const crypto::Sealer& sealer, const std::optional<std::string>& sealed) {
  return sealed ? sealer.open(*sealed) : std::string();
}

Result<protocol::VolumeOrder> order_of(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                       const Volume& each) {
  protocol::VolumeOrder order{.id = each.id,
                              .class_ = each.class_,
                              .wipe = each.state >= VolumeState::wiping,
                              .exists = each.state != VolumeState::preparing,
                              .size_bytes = each.size_bytes,
                              .key = TRY(unseal(sealer, each.sealed_key))};
  if (each.source) {
    const VolumeCopy source = TRY(tx.find<VolumeCopy>("WHERE id = ?", each.source)).value();
    const Volume original = TRY(volume(tx, source.volume));
    const bool is_backup = source.kind == CopyKind::backup;
    order.source = {
        original.id, source.id, source.kind,
        TRY(unseal(sealer, is_backup ? original.sealed_password : original.sealed_key))};
    if (is_backup) order.store = policy.storage.backups;
  }
  if (each.rolling_back_to) order.rollback = {each.rollbacks, *each.rolling_back_to};
  for (const VolumeCopy& work : TRY(copies_of(tx, each))) {
    if (work.state != CopyState::pending && work.state != CopyState::deleting) continue;
    order.copies.push_back(
        {work.id, work.kind, work.state == CopyState::deleting, work.reason == CopyReason::move});
    if (work.kind != CopyKind::backup) continue;
    order.store = policy.storage.backups;
    order.password = TRY(unseal(sealer, each.sealed_password));
  }
  return order;
}

int64_t sane(int64_t bytes) { return std::clamp<int64_t>(bytes, 0, int64_t{1} << 52); }

Result<> give_up_move(Tx& tx, VolumeNews& news, const std::string& why) {
  news.failed_move = {"volume_unavailable",
                      fmt::format("volume {} could not be moved, and is whole where it was: {}",
                                  news.volume.name, why)};
  return end_move(tx, news.volume);
}

Result<> take_made(Tx& tx, VolumeNews& news, VolumeCopy made, const protocol::CopyResult& result) {
  Volume& each = news.volume;
  made.state = result.failure ? CopyState::failed : CopyState::ready;
  if (result.failure) made.failure = text::printable(*result.failure, 300);
  if (!result.failure)
    (made.kind == CopyKind::backup ? each.backup_bytes : made.stored_bytes) = sane(result.bytes);
  TRY(tx.update(made));
  if (made.reason == CopyReason::move) {
    if (made.failure) return give_up_move(tx, news, *made.failure);
    each.left_on = std::exchange(each.node, std::exchange(each.moving_to, std::nullopt));
    each.state = VolumeState::preparing;
    each.source = made.id;
    return {};
  }
  if (made.kind == CopyKind::snapshot) return {};
  if (!made.failure) return expire_backups(tx, each);
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::backup_failed, each.org, each.project, each.id.text(),
           fmt::format("A backup of volume {} failed", each.name),
           fmt::format("The cause: {}. Its earlier backups are as they were.", *made.failure),
           "/volumes/" + each.id.text()});
}

// Returns whether any result was news.
Result<bool> take_copies(Tx& tx, VolumeNews& news, const VolumeSeen& seen) {
  bool any = false;
  for (const protocol::CopyResult& result : seen.copies) {
    auto asked = TRY(tx.find<VolumeCopy>("WHERE id = ? AND volume = ?", result.id, seen.id));
    if (!asked || asked->state != (result.removed ? CopyState::deleting : CopyState::pending))
      continue;
    any = true;
    if (!result.removed) {
      TRY(take_made(tx, news, *std::move(asked), result));
      continue;
    }
    TRY(tx.execute("DELETE FROM copies WHERE id = ?", result.id));
    if (asked->kind == CopyKind::backup) news.volume.backup_bytes = sane(result.bytes);
  }
  return any;
}

Result<> take_state(Tx& tx, const Policy& policy, VolumeNews& news, const VolumeSeen& seen) {
  Volume& each = news.volume;
  if (each.is_gone() || each.state == VolumeState::failed) return {};
  each.failure =
      seen.failure.transform([](const std::string& why) { return text::printable(why, 300); });
  if (each.state == VolumeState::wiping) {
    if (seen.state == VolumeState::wiped)
      return write_off(tx, policy, each, VolumeState::wiped, seen.erasures);
    if (seen.erasures.empty()) return {};
    return leases::record_wipe(tx, {.subject = each.id.text(),
                                    .name = each.name,
                                    .org = each.org,
                                    .project = each.project,
                                    .erasures = seen.erasures});
  }
  if (seen.state == VolumeState::failed && each.is_arriving()) {
    std::swap(each.node, each.left_on);
    return give_up_move(tx, news, each.failure.value_or(""));
  }
  if (seen.state == VolumeState::failed) each.state = VolumeState::failed;
  if (seen.state != VolumeState::ready) return {};
  if (each.state == VolumeState::preparing) TRY(end_move(tx, each));
  if (seen.rollbacks >= each.rollbacks) each.rolling_back_to.reset();
  each.delivered_bytes = std::min(sane(seen.size_bytes), each.size_bytes);
  each.size_is_enforced = seen.size_is_enforced;
  return {};
}

}  // namespace

Result<std::vector<protocol::VolumeOrder>> volume_orders(Tx& tx, const Policy& policy,
                                                         const crypto::Sealer& sealer,
                                                         const NodeId& node) {
  std::vector<protocol::VolumeOrder> orders;
  for (const Volume& each : TRY(tx.all<Volume>(kOnNode, node, node))) {
    // What a move leaves behind is wiped only once the volume is whole somewhere else.
    if (each.left_on == node && each.state != VolumeState::preparing)
      orders.push_back({.id = each.id, .wipe = true});
    if (each.node != node) continue;
    protocol::VolumeOrder order = TRY(order_of(tx, policy, sealer, each));
    const bool is_past_work = each.is_gone() || each.state == VolumeState::failed;
    if (!is_past_work || !order.copies.empty()) orders.push_back(std::move(order));
  }
  return orders;
}

Result<std::vector<VolumeNews>> accept_volumes(Tx& tx, const Policy& policy, const NodeId& node,
                                               std::span<const VolumeSeen> seen) {
  std::vector<VolumeNews> all;
  if (seen.empty()) return all;
  for (const Volume& before : TRY(tx.all<Volume>(kOnNode, node, node))) {
    const auto said = std::ranges::find(seen, before.id, &VolumeSeen::id);
    if (said == seen.end()) continue;
    VolumeNews news{before};
    bool has_news = false;
    if (before.node == node) {
      TRY(take_state(tx, policy, news, *said));
      if (news.volume.node == node) has_news = TRY(take_copies(tx, news, *said));
    } else if (said->state == VolumeState::wiped && before.state != VolumeState::preparing) {
      news.volume.left_on.reset();
    }
    if (has_news || json::print(news.volume) != json::print(before)) {
      TRY(file(tx, policy, news.volume));
      all.push_back(news);
    }
    if (const auto used = said->used_bytes.transform(sane);
        used && used != before.used_bytes && news.volume.node == node && !news.volume.is_gone())
      TRY(tx.execute("UPDATE volumes SET used_bytes = ? WHERE id = ?", used, before.id));
  }
  return all;
}

Result<int64_t> block_volumes_on(Tx& tx, const NodeId& node) {
  return tx.value<int64_t>(fmt::format("SELECT COUNT(*) FROM volumes WHERE class = 'block' AND {} "
                                       "AND ? IN (node, left_on, moving_to)",
                                       kLiveVolumes),
                           node);
}

Result<> lose_volumes_on(Tx& tx, const Policy& policy, const NodeId& node) {
  for (Volume& each : TRY(tx.all<Volume>(
           "WHERE class = 'block' AND ? IN (node, left_on, moving_to) ORDER BY id", node))) {
    TRY(identity::lock(tx, each.org));
    if (each.node == node && each.is_arriving()) TRY(send_back(tx, each));
    if (each.moving_to == node) TRY(end_move(tx, each));
    if (each.left_on == node) each.left_on.reset();
    if (each.node != node || each.is_gone()) {
      TRY(file(tx, policy, each));
      continue;
    }
    each.failure = "its node was lost; restore a backup as a new volume";
    TRY(write_off(
        tx, policy, each, VolumeState::lost,
        {{"Its blocks, and its snapshots'",
          "The node was removed before it could erase them. They cannot be read without the key.",
          protocol::WipeResult::unconfirmed}}));
  }
  return {};
}

}  // namespace sublet::control::storage
