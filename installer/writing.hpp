// Writes an image to a drive, and cloud-init's seed after it.
#pragma once

#include "installer/drives.hpp"

namespace sublet::installer {

using FetchPiece = std::function<Result<std::string>(int64_t offset)>;

// An error of the kind `invalid` is the image's, and nothing has then been written.
Result<> install(const protocol::InstallerJob& job, std::span<const Drive> drives,
                 const FetchPiece& fetch, const Progress& progress);

}  // namespace sublet::installer
