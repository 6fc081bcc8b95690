// What is sold apart from leases: its prices, and what each class of storage promises.
#pragma once

#include "base/money.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(ServiceKind, block_volumes, snapshots, backups, shared_files, objects, public_addresses)

struct ServicePrice {
  ServiceKind service{};
  Money price;
  std::string unit;

  static constexpr Note kNotes[] = {
      {"unit", "`address-hour` for addresses, and `GiB-month` for the rest."}};
};
SUBLET_RECORD(ServicePrice, service, price, unit)

SUBLET_ENUM(StorageKind, scratch, block, shared, objects)

struct StorageClass {
  StorageKind id{};
  bool available = false;
  std::string durability;
  std::string backup;
  std::string encryption;
  std::optional<Money> price;

  static constexpr Note kNotes[] = {
      {"price", "For a GiB-month. Null for scratch, which each offer prices."}};
};
SUBLET_RECORD(StorageClass, id, available, durability, backup, encryption, price)

}  // namespace sublet::protocol
