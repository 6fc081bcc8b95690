// The newest part of what each pod has printed, kept by byte offset.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

// Bytes that are already stored are skipped, so a piece can safely be sent again.
Result<> append_output(Tx& tx, const protocol::PodOutput& output, Bytes most_kept);
Result<protocol::LogPiece> read_output(Tx& tx, const Lease& lease, int64_t offset);
Result<> erase_output(Tx& tx, const LeaseId& lease);

}  // namespace sublet::control::leases
