// The record of demand: each order that was otherwise sound, whether or not it found room.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

SUBLET_ENUM(AskOutcome, placed, waiting, refused, gave_up)

struct Ask {
  static constexpr std::string_view kTable = "asks";

  LeaseId id;  // Of its lease, if it got one.
  Time at;
  OrgId org;
  std::string offer;
  std::string gpu_model;
  Eighths eighths;
  int64_t nodes = 1;
  std::optional<int64_t> disk_bytes;
  std::optional<Version> min_cuda;
  AskOutcome outcome{};
  std::optional<protocol::Constraint> obstacle;
  Time wanted_at;
  std::optional<Time> fulfilled_at;
};
SUBLET_RECORD(Ask, id, at, org, offer, gpu_model, eighths, nodes, disk_bytes, min_cuda, outcome,
              obstacle, wanted_at, fulfilled_at)

// A refusal that repeats one of the last ten minutes is left out.
Result<> record_ask(Tx& tx, const Lease& lease, AskOutcome outcome,
                    std::optional<protocol::Constraint> obstacle = std::nullopt);
Result<> end_wait(Tx& tx, const LeaseId& lease, AskOutcome outcome);
Result<> record_fulfilment(Tx& tx, const LeaseId& lease);
Result<> forget_old_asks(Tx& tx);

}  // namespace sublet::control::leases
