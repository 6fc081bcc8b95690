// What each class of storage promises, as customers are told.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/services.hpp"
#include "store/tx.hpp"

namespace sublet::control::storage {

Result<std::vector<protocol::StorageClass>> storage_classes(Tx& tx, const Policy& policy);

}  // namespace sublet::control::storage
