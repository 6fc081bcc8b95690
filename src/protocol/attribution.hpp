// Who used each GPU: what nodes read from the driver, and its sum over time.
#pragma once

#include "base/ids.hpp"
#include "base/money.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

struct LeaseReading {
  LeaseId lease;
  int64_t reserved_bytes = 0;
  int64_t used_bytes = 0;
  std::optional<int> percent;           // Of the whole card's time. An estimate.
  std::optional<std::string> instance;  // The UUID of its MIG instance.
};
SUBLET_RECORD(LeaseReading, lease, reserved_bytes, used_bytes, percent, instance)

struct CardReading {
  std::string uuid;
  int index = 0;
  int minor = 0;
  int64_t total_bytes = 0;
  int64_t driver_bytes = 0;
  int64_t used_bytes = 0;  // Apart from the driver's.
  std::optional<int> percent;
  std::optional<int64_t> energy_mj;  // The card's counter, which a reload of the driver resets.
  std::vector<LeaseReading> leases;  // Idle ones too.
};
SUBLET_RECORD(CardReading, uuid, index, minor, total_bytes, driver_bytes, used_bytes, percent,
              energy_mj, leases)

SUBLET_ENUM(PartKind, used, reserved_idle, unallocated, driver, unattributed)

struct CardPart {
  PartKind kind{};
  std::optional<LeaseId> lease;
  std::optional<std::string> lease_name;
  std::optional<std::string> organisation;
  int64_t bytes = 0;
  int64_t memory_us = 0;
  int64_t busy_us = 0;
  int64_t energy_mj = 0;
  std::optional<Money> cost;

  static constexpr Note kNotes[] = {
      {"kind", "Each lease has a `used` part and a `reserved_idle` part."},
      {"bytes", "At the node's last report."},
      {"memory_us", "Memory-time, as microseconds of the whole card."},
      {"busy_us", "Time with a kernel running. It is an estimate, and is never billed."},
      {"energy_mj", "Divided as `busy_us` is. What the card draws while idle is unattributed."}};
};
SUBLET_RECORD(CardPart, kind, lease, lease_name, organisation, bytes, memory_us, busy_us, energy_mj,
              cost)

struct CardAccount {
  std::string uuid;
  int index = 0;
  int64_t bytes = 0;
  int64_t observed_us = 0;
  int64_t busy_us = 0;
  int64_t energy_mj = 0;
  std::optional<Money> cost;
  std::vector<CardPart> parts;

  static constexpr Note kNotes[] = {
      {"observed_us", "The time that reports cover. The parts' `memory_us` add up to it."},
      {"parts", "Their bytes, times, energy and costs each add up to exactly the card's."}};
};
SUBLET_RECORD(CardAccount, uuid, index, bytes, observed_us, busy_us, energy_mj, cost, parts)

struct AttributionQuery {
  std::optional<Time> from;
  std::optional<Time> to;
  std::optional<std::string> gpu;
  std::optional<Money> price_per_gpu_hour;

  static constexpr Note kNotes[] = {
      {"from", "A day ago unless given. Both ends are widened to whole UTC hours."},
      {"gpu", "One card: its number, its UUID, a MIG instance's UUID or a Kubernetes device id."},
      {"price_per_gpu_hour", "Divides that price among the parts, by memory-time."}};
};
SUBLET_RECORD(AttributionQuery, from, to, gpu, price_per_gpu_hour)

struct Attribution {
  Time from;
  Time to;
  std::optional<Money> price_per_gpu_hour;
  std::vector<CardAccount> gpus;
};
SUBLET_RECORD(Attribution, from, to, price_per_gpu_hour, gpus)

}  // namespace sublet::protocol
