// Eighths of cards as the kubelet's devices, each named "GPU-uuid::N".
#pragma once

#include <bitset>

#include "base/quantities.hpp"
#include "connectors/kubernetes/kubelet.hpp"

namespace sublet::agent::kubernetes {

struct EighthsOfCard {
  // Fails unless they are all of one card.
  static Result<EighthsOfCard> of(const connectors::kube::DeviceIds& ids);
  // "GPU-uuid_00000111", which is fit for a folder.
  std::string name() const { return gpu + "_" + taken.to_string(); }

  std::string gpu;
  std::bitset<Eighths::kPerGpu> taken;
};

// From the fullest card that has room. If none has, any, which `EighthsOfCard::of` then refuses.
connectors::kube::DeviceIds prefer_one_card(const connectors::kube::DeviceIds& free,
                                            const connectors::kube::DeviceIds& needed,
                                            size_t count);

}  // namespace sublet::agent::kubernetes
