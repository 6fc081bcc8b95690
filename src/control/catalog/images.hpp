// The catalogue of disk images for VMs and servers. An owner of none is the operator.
#pragma once

#include "protocol/machines.hpp"
#include "store/paging.hpp"

#include "control/policy/policy.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::MachineImage> =
    "images";

namespace sublet::control::catalog {

using protocol::MachineImage;

constexpr std::string_view kImageTopic = "images";

// Those that their makers publish at a fixed address, with checksums.
std::vector<protocol::NewImage> standard_images();

Result<MachineImage> add_image(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                               const std::optional<OrgId>& owner, protocol::NewImage request);
// By id or name, among the owner's and the operator's. Staff find anybody's by id.
Result<MachineImage> image(Tx& tx, const std::optional<OrgId>& viewer, std::string_view reference);
Result<store::PageOf<MachineImage>> images(Tx& tx, const std::optional<OrgId>& viewer,
                                           const store::PageRequest& page);
// The same, or else a family's newest. It is ready, and not deprecated.
Result<MachineImage> image_to_order(Tx& tx, const std::optional<OrgId>& buyer,
                                    std::string_view reference);

Result<MachineImage> deprecate_image(Tx& tx, const std::optional<OrgId>& owner,
                                     std::string_view reference, std::optional<Time> from);
Result<MachineImage> remove_image(Tx& tx, const std::optional<OrgId>& owner,
                                  std::string_view reference);

}  // namespace sublet::control::catalog
