// The one formula that turns a quantity of anything into money.
#pragma once

#include "base/money.hpp"
#include "base/quantities.hpp"
#include "protocol/pricing.hpp"

namespace sublet::planning {

// Within these bounds the arithmetic cannot overflow.
constexpr int64_t kMostSeconds = int64_t{100} * 366 * 86400;
constexpr Eighths kMostGpus = Eighths::gpus(10'000);
constexpr int64_t kMostQuantity = 9'000'000'000'000'000;
inline Money highest_price() { return Money::of(1'000'000'000); }
inline Money highest_charge() { return Money::of(1'000'000'000'000); }

constexpr int64_t kHoursInMonth = 730;

// What an item is priced by. Quantities are whole numbers of a finer base unit.
struct Unit {
  std::string_view name;
  int64_t base_units;
};

constexpr Unit unit_of(protocol::Item item) {
  using enum protocol::Item;
  switch (item) {
    case gpu:  // Eighth-seconds.
      return {"GPU-hour", Eighths::kPerGpu * 3600};
    case storage:  // MiB-seconds.
      return {"GiB-month", kHoursInMonth * 3600 * 1024};
    case egress:  // Bytes.
      return {"GB", 1'000'000'000};
    case address:  // Seconds.
      return {"address-hour", 3600};
    case vcpu:  // Milliseconds.
      return {"vCPU-hour", 3'600'000};
    case ram:  // MiB-seconds.
      return {"GiB-hour", int64_t{1024} * 3600};
    case input_tokens:
    case cached_tokens:
    case output_tokens:
      return {"million tokens", 1'000'000};
    case fee:
    case promotion:
    case service_credit:
      break;
  }
  return {"each", 1};
}

// Exact until it is rounded, once, to `decimals` places.
inline Money rate(protocol::Item item, Money price, int64_t quantity,
                  int decimals = Money::kDecimals) {
  return price.scaled(quantity, unit_of(item).base_units, decimals);
}

inline Money charge(Money price_per_gpu_hour, Eighths gpus, int64_t seconds,
                    int decimals = Money::kDecimals) {
  return rate(protocol::Item::gpu, price_per_gpu_hour, gpus.count * seconds, decimals);
}

// Of holding `level` for that long: bytes, addresses or thousandths of a vCPU. It saturates.
constexpr int64_t quantity_held(protocol::Item meter, int64_t level, int64_t seconds) {
  const bool is_size = meter == protocol::Item::storage || meter == protocol::Item::ram;
  const __int128 quantity = __int128{level} * seconds / (is_size ? kMiB : 1);
  return quantity > kMostQuantity ? kMostQuantity : static_cast<int64_t>(quantity);
}

}  // namespace sublet::planning
