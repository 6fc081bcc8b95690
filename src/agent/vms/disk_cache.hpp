// The disk images that this node has fetched from the server. Safe from any thread.
#pragma once

#include <mutex>

#include "agent/layout.hpp"
#include "protocol/api_client.hpp"
#include "protocol/machines.hpp"

namespace sublet::agent {

class DiskCache {
 public:
  DiskCache(const Layout& layout, std::function<protocol::ApiClient()> connect)
      : layout_(layout), connect_(std::move(connect)) {}

  // Makes `link` a hard link to the raw image, which keeps it from eviction. An error from
  // `on_progress` ends the wait.
  Result<> obtain(const ImageId& image, const host::Path& link,
                  const std::function<Result<>(const std::string&)>& on_progress);
  // Removes those that no VM has had for that long, and the oldest others while there are too many.
  Result<> evict(Duration unused_for);

 private:
  host::Path folder() const { return layout_.data() / "disks"; }
  Result<> fetch(const ImageId& image, const host::Path& file,
                 const std::function<Result<>(const std::string&)>& on_progress) const;

  const Layout& layout_;
  std::function<protocol::ApiClient()> connect_;
  std::mutex mutex_;
  std::set<std::string> in_hand_;
};

}  // namespace sublet::agent
