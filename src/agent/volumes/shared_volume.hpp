// Shared volumes: a folder each on the operator's file server, which every node has mounted.
//
// A tenant is given VOLUME/data and nothing above it. Quotas and snapshots are the server's own
// features, so the operator's program sets them; docs/storage.md gives its verbs.
#pragma once

#include "agent/layout.hpp"
#include "agent/volumes/holder.hpp"

namespace sublet::agent {

// Mounts the NFS export if need be. Fails if the file system is not there.
Result<host::Path> shared_root(const Layout& layout, const SharedFileSettings& settings);

class SharedVolume final : public VolumeHolder {
 public:
  SharedVolume(const Layout& layout, const SharedFileSettings& settings, VolumeId id)
      : layout_(layout), settings_(settings), id_(std::move(id)) {}

  Result<bool> exists(const Order& order) override;
  Result<> create(const Order& order, const std::stop_token& stop) override;
  Result<> adjust(const Order& order, protocol::VolumeSeen& seen) override;
  Result<int64_t> make_copy(const Order& order, const protocol::CopyOrder& copy,
                            const std::stop_token& stop) override;
  Result<int64_t> remove_copy(const Order& order, const protocol::CopyOrder& copy,
                              const std::stop_token& stop) override;
  Result<> wipe() override;
  protocol::Erasure erasure() const override;

 private:
  Result<host::Path> folder() const { return TRY(shared_root(layout_, settings_)) / id_.text(); }
  // What the program printed. Empty if there is none, or if it says that it cannot do that.
  Result<std::optional<std::string>> ask(const char* verb, const std::string& argument = {}) const;

  const Layout& layout_;
  const SharedFileSettings& settings_;
  const VolumeId id_;
  int64_t size_ = 0;
  bool has_quota_ = false;
  std::optional<Duration> measured_at_;
  std::optional<int64_t> used_bytes_;
};

}  // namespace sublet::agent
