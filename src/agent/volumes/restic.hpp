// One volume's backups, in a restic repository on S3. Each is a restic snapshot with the backup's
// id as its tag. restic writes a snapshot last, so one that is cut short spoils no other.
#pragma once

#include <stop_token>

#include "host/process.hpp"
#include "protocol/volume_orders.hpp"

namespace sublet::agent {

class Restic {
 public:
  Restic(const std::optional<protocol::BackupStore>& store, const VolumeId& volume,
         const std::string& password, std::stop_token stop);

  Result<bool> has(const CopyId& backup) const;
  Result<> back_up(const CopyId& backup, const host::Path& folder) const;
  Result<> restore(const CopyId& backup, const host::Path& folder) const;
  Result<> forget(const CopyId& backup) const;
  Result<int64_t> stored_bytes() const;

 private:
  Result<std::string> run(const host::Arguments& arguments, const host::Path& folder = {},
                          Duration most = 7 * 24h) const;
  Result<bool> exists() const;
  Result<std::vector<std::string>> snapshots_of(const CopyId& backup) const;

  std::vector<std::string> environment_;
  std::stop_token stop_;
};

}  // namespace sublet::agent
