// The volumes of a simulated node. Each order is done at once, unless the test says otherwise.
#pragma once

#include <map>

#include "protocol/volume_orders.hpp"

namespace sublet {

struct FakeVolumes {
  // Returns whether anything changed.
  bool obey(const std::vector<protocol::VolumeOrder>& orders) {
    using protocol::VolumeState;
    const auto before = std::exchange(seen, {});
    for (const protocol::VolumeOrder& order : orders) {
      protocol::VolumeSeen& now = seen.emplace_back(order.id, VolumeState::preparing);
      if (is_stuck) continue;
      if (order.wipe) {
        now.state = fails_to_wipe ? VolumeState::wiping : VolumeState::wiped;
        now.erasures = {
            {"Its blocks", "Simulated",
             fails_to_wipe ? protocol::WipeResult::failed : protocol::WipeResult::erased}};
        if (!fails_to_wipe) kept.erase(order.id);
      } else if (fails_to_restore && order.source) {
        now = {.id = order.id, .state = VolumeState::failed, .failure = "the store refused"};
      } else {
        kept[order.id] = order;
        now = {.id = order.id,
               .state = VolumeState::ready,
               .size_bytes = order.size_bytes,
               .rollbacks = order.rollback ? order.rollback->number : 0};
      }
      for (const protocol::CopyOrder& copy : order.copies)
        now.copies.push_back(
            {copy.id, copy.remove,
             fails_to_copy && !copy.remove ? std::optional("the store refused") : std::nullopt,
             kGiB});
    }
    return seen != before;
  }

  std::map<VolumeId, protocol::VolumeOrder> kept;
  std::vector<protocol::VolumeSeen> seen;
  bool is_stuck = false;
  bool fails_to_copy = false;
  bool fails_to_restore = false;
  bool fails_to_wipe = false;
};

}  // namespace sublet
