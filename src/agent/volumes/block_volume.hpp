// A block volume on this node, with its snapshots. It is mounted, and so has its key in the kernel,
// only while a pod has it. Safe from any thread.
#pragma once

#include <mutex>

#include "agent/layout.hpp"
#include "agent/volumes/holder.hpp"

namespace sublet::agent {

class BlockVolume final : public VolumeHolder {
 public:
  BlockVolume(const Layout& layout, VolumeId id);

  static host::Path place_of(const Layout& layout, const VolumeId& id) {
    return layout.run() / "volumes" / id.text();
  }
  // Returns the folder for a pod.
  Result<host::Path> open(const Order& order);
  Result<> close();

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
  host::Path folder_of(const VolumeId& id) const { return layout_.data() / "volumes" / id.text(); }
  host::Path image() const { return folder_of(id_) / "disk.img"; }
  host::Path snapshot(const VolumeId& of, const CopyId& id) const {
    return folder_of(of) / (id.text() + ".img");
  }
  host::Path place(std::string_view use = {}) const {
    return place_of(layout_, id_).native() + std::string(use);
  }
  int64_t noted(const char* name) const;
  Result<> note(const char* name, int64_t value) const;
  Result<> fill(const host::Path& folder, const Order& order, const std::stop_token& stop) const;
  Result<> roll_back(const Order& order);
  Result<> catch_up(const Order& order);
  Result<> back_up(const Order& order, const protocol::CopyOrder& copy,
                   const std::stop_token& stop);

  const Layout& layout_;
  const VolumeId id_;
  std::mutex mutex_;  // Held while the image is mounted, unmounted, changed or copied.
  int64_t refused_while_mounted_ = 0;  // A size.
  std::optional<std::string> rollback_failure_;
};

}  // namespace sublet::agent
