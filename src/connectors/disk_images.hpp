// Fetches a disk image, checks it, and keeps it as a sparse raw file with a map of its pieces.
// Nodes and servers are given only those pieces, so none of them ever parses a tenant's qcow2.
#pragma once

#include <stop_token>

#include "base/addresses.hpp"
#include "host/files.hpp"
#include "protocol/machines.hpp"

namespace sublet::connectors {

struct ImageSource {
  std::string url;
  std::optional<std::string> checksum;
  std::optional<std::string> checksum_url;
};
SUBLET_RECORD(ImageSource, url, checksum, checksum_url)

struct FetchedImage {
  std::string checksum;
  int64_t disk_bytes = 0;
  int64_t stored_bytes = 0;
};

struct FetchLimits {
  int64_t most_bytes = 0;  // Of the file, and of the disk in it.
  std::function<bool(const IpRange&)> may_connect;
};

// "sha256:HEX" or "sha512:HEX", from the digits with or without that prefix.
Result<std::string> parse_checksum(std::string_view given);
// From a list in the form that sha256sum writes, with or without --tag.
Result<std::string> checksum_in(std::string_view list, std::string_view file_name);
// "qcow2" or "raw", from a file's first bytes. Refuses all that would make QEMU open another file.
Result<std::string> format_of(std::string_view head);

class ImageStore {
 public:
  explicit ImageStore(host::Path folder) : folder_(std::move(folder)) {}

  Result<FetchedImage> fetch(const ImageId& id, const ImageSource& source,
                             const FetchLimits& limits, const std::stop_token& stop) const;
  Result<protocol::ImageMap> map_of(const ImageId& id) const;
  Result<std::string> piece_of(const ImageId& id, int64_t offset) const;
  Result<> remove(const ImageId& id) const { return host::remove_tree(folder_ / id.text()); }

 private:
  host::Path folder_;
};

}  // namespace sublet::connectors
