// Brings the server's folder of images into line with the catalogue.
#pragma once

#include <mutex>

#include "connectors/disk_images.hpp"
#include "control/catalog/images.hpp"
#include "store/database.hpp"

namespace sublet::control::catalog {

class ImageFetcher {
 public:
  ImageFetcher(store::Database& database, const Policy& policy, const crypto::Sealer& sealer,
               connectors::ImageStore files)
      : database_(database), policy_(policy), sealer_(sealer), files_(std::move(files)) {}

  // Returns whether there was one to fetch or to remove. Several threads may call it, and each
  // owner has one at a time.
  Result<bool> attend_to_next(const std::stop_token& stop);

 private:
  Result<> fetch(const MachineImage& image, const std::stop_token& stop);
  Result<> erase(const MachineImage& image);

  store::Database& database_;
  const Policy& policy_;
  const crypto::Sealer& sealer_;
  connectors::ImageStore files_;
  std::mutex mutex_;
  std::set<std::optional<OrgId>> busy_;
};

}  // namespace sublet::control::catalog
