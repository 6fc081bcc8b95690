// The record of demand: each order that was otherwise sound, whether or not it found room.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

SUBLET_ENUM(AskOutcome, placed, waiting, refused, gave_up)

inline bool is_unmet(AskOutcome outcome) {
  return outcome == AskOutcome::refused || outcome == AskOutcome::gave_up;
}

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
  // The rest are for the market's figures.
  int64_t week = 0;
  std::string model;
  std::string region;  // Empty if it asked for none and was not placed.
  std::optional<int64_t> price_micros;
  std::optional<int64_t> wait_s;  // Empty while it is starting, or if its owner gave that up.
};
SUBLET_RECORD(Ask, id, at, org, offer, gpu_model, eighths, nodes, disk_bytes, min_cuda, outcome,
              obstacle, wanted_at, fulfilled_at, week, model, region, price_micros, wait_s)

struct AskCount {
  AskOutcome outcome{};
  int64_t asks = 0;
};
SUBLET_RECORD(AskCount, outcome, asks)

// The `wait_s` of an order that has not been filled.
constexpr int64_t kUnfilled = -1;

// A refusal that repeats one of the last ten minutes is left out, as is renting from oneself.
Result<> record_ask(Tx& tx, const Lease& lease, AskOutcome outcome,
                    std::optional<protocol::Constraint> obstacle = std::nullopt);
Result<> end_wait(Tx& tx, const LeaseId& lease, AskOutcome outcome);
Result<> record_fulfilment(Tx& tx, const Lease& lease);
// Its node failed to start it.
Result<> record_let_down(Tx& tx, const LeaseId& lease);
Result<std::vector<AskCount>> count_asks(Tx& tx, Time from, Time to);
Result<> forget_old_asks(Tx& tx);

}  // namespace sublet::control::leases
