// The files that block volumes and their snapshots live in. Each is sparse, and holds an ext4 file
// system with one encrypted folder. A tenant is only ever given that folder, never the blocks.
#pragma once

#include <stop_token>

#include "host/files.hpp"

namespace sublet::agent::volume_image {

using host::Path;

Result<> create(const Path& image, int64_t bytes);
// Mounts and unlocks it at `place`, unless it is there already, and returns its folder.
Result<Path> open(const Path& image, const Path& place, const std::string& key,
                  bool read_only = false);
Result<> close(const Path& place);
// Waits until no loop device or program has it, and keeps others off while the descriptor is open.
Result<host::Descriptor> seize(const Path& image);

// `place` is where it may be mounted. Growing a mounted one needs a privilege that the agent may
// lack.
Result<> grow(const Path& image, const Path& place, int64_t bytes);
// A copy as of one instant, which appears whole or not at all. If it is mounted, writes wait
// meanwhile; that is no time at all where the node's file system can share blocks between files.
Result<> copy(const Path& image, const Path& place, const Path& target,
              const std::stop_token& stop = {});
// Lets writes go on, in case an earlier agent ended in the middle of a copy.
void thaw(const Path& place);
Result<> erase(const Path& image);
// What it takes up on the node's disk.
int64_t stored_bytes(const Path& image);

}  // namespace sublet::agent::volume_image
