// What a class of volume does on a node. Each call is safe to repeat. An error of the kind
// `internal` is for the operator's log, and any other is told to the customer.
#pragma once

#include <stop_token>

#include "host/files.hpp"
#include "protocol/volume_orders.hpp"

namespace sublet::agent {

// With their owners, modes, times and links. It follows no link.
Result<> copy_files(const host::Path& from, const host::Path& to, const std::stop_token& stop);

std::string reason_for_tenant(const Error& error);

class VolumeHolder {
 public:
  using Order = protocol::VolumeOrder;
  virtual ~VolumeHolder() = default;

  virtual Result<bool> exists(const Order& order) = 0;
  // Makes it, filled from its source. It exists only once that is done.
  virtual Result<> create(const Order& order, const std::stop_token& stop) = 0;
  // Brings its size and its rollbacks up to the order's as far as it can, and says how they stand.
  virtual Result<> adjust(const Order& order, protocol::VolumeSeen& seen) = 0;
  // These two return the bytes for the result.
  virtual Result<int64_t> make_copy(const Order& order, const protocol::CopyOrder& copy,
                                    const std::stop_token& stop) = 0;
  virtual Result<int64_t> remove_copy(const Order& order, const protocol::CopyOrder& copy,
                                      const std::stop_token& stop) = 0;
  virtual Result<> wipe() = 0;
  // What `wipe` erases, and how.
  virtual protocol::Erasure erasure() const = 0;
};

}  // namespace sublet::agent
