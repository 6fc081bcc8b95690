// Reading, writing, locking and finding files, with errors as values.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/result.hpp"
#include "host/descriptor.hpp"

namespace sublet::host {

using Path = std::filesystem::path;

Result<Descriptor> open_file(const Path& path, int flags, mode_t mode = 0600);
// Reads up to `most` bytes from the descriptor's position.
Result<std::string> read_from(const Descriptor& file, size_t most = SIZE_MAX);
Result<> write_to(const Descriptor& file, std::string_view bytes);
Result<std::string> read_file(const Path& path, size_t most = SIZE_MAX);
// The trimmed text of a small file, such as one in /proc or /sys; empty if it cannot be read.
std::string read_value(const Path& path);
// Writes into an existing file in place, as /proc and /sys need.
Result<> write_value(const Path& path, std::string_view value);

struct FileOptions {
  mode_t mode = 0600;
  std::optional<uid_t> owner;  // Also the group.
  bool durable = true;         // Survives a power cut once the call returns.
};
// Replaces the file in one step: a reader sees the old content or the new.
Result<> write_file(const Path& path, std::string_view bytes, const FileOptions& options = {});

// Renames a finished file, so that after a power cut it is there whole, or not at all.
Result<> put_in_place(const Path& draft, const Path& path);

template <class T>
Result<T> read_json(const Path& path) {
  return about(path.native(), json::parse<T>(TRY(read_file(path))));
}

// Creates missing parents too; `mode` and `owner` apply to the last folder.
Result<> make_folder(const Path& path, mode_t mode = 0700, std::optional<uid_t> owner = {});
Result<> remove_tree(const Path& path);
Result<> make_symlink(const Path& target, const Path& link);
bool exists(const Path& path);
// Where the path leads once links are followed; empty if nowhere.
Path resolve(const Path& path);
// The entries in name order; empty if the folder cannot be read.
std::vector<Path> list_folder(const Path& path);
// The total size of the files beneath a folder.
int64_t tree_size(const Path& path);

// Held until the descriptor closes or the process ends. Fails with `conflict` if it is taken.
Result<Descriptor> lock_file(const Path& path);

}  // namespace sublet::host
