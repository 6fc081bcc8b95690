#include "host/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace sublet::host {
namespace {

namespace fs = std::filesystem;

Result<> outcome(const std::error_code& error, std::string_view action, const Path& path) {
  if (error) return internal("cannot {} {}: {}", action, path.native(), error.message());
  return {};
}

Result<> set_access(const Descriptor& file, const Path& path, mode_t mode,
                    std::optional<uid_t> owner) {
  if ((owner && fchown(file.get(), *owner, *owner) != 0) || fchmod(file.get(), mode) != 0) {
    return system_failure("set the permissions of", path.native());
  }
  return {};
}

}  // namespace

Result<Descriptor> open_file(const Path& path, int flags, mode_t mode) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) return system_failure("open", path.native());
  return file;
}

Result<std::string> read_from(const Descriptor& file, size_t most) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() < most) {
    const ssize_t got =
        read(file.get(), buffer.data(), std::min(buffer.size(), most - bytes.size()));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return system_failure("read");
    if (got > 0) bytes.append(buffer.data(), got);
  }
  return bytes;
}

Result<> write_to(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.begin(), bytes.size());
    if (written < 0 && errno != EINTR) return system_failure("write");
    if (written > 0) bytes.remove_prefix(written);
  }
  return {};
}

Result<std::string> read_file(const Path& path, size_t most) {
  return about(path.native(), read_from(TRY(open_file(path, O_RDONLY)), most));
}

std::string read_value(const Path& path) {
  return std::string(text::trim(read_file(path, kMiB).value_or("")));
}

Result<> write_value(const Path& path, std::string_view value) {
  return about(path.native(), write_to(TRY(open_file(path, O_WRONLY | O_TRUNC)), value));
}

Result<> write_file(const Path& path, std::string_view bytes, const FileOptions& options) {
  const Path draft = path.native() + ".new";
  unlink(draft.c_str());
  const Descriptor file = TRY(open_file(draft, O_WRONLY | O_CREAT | O_EXCL));
  TRY(about(path.native(), write_to(file, bytes)));
  TRY(set_access(file, path, options.mode, options.owner));
  if ((options.durable && fsync(file.get()) != 0) || rename(draft.c_str(), path.c_str()) != 0) {
    return system_failure("save", path.native());
  }
  if (!options.durable) return {};
  const Descriptor folder =
      TRY(open_file(path.has_parent_path() ? path.parent_path() : ".", O_RDONLY));
  if (fsync(folder.get()) != 0) return system_failure("save", path.native());
  return {};
}

Result<> put_in_place(const Path& draft, const Path& path) {
  if (fsync(TRY(open_file(draft, O_RDONLY)).get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0 ||
      fsync(TRY(open_file(path.parent_path(), O_RDONLY | O_DIRECTORY)).get()) != 0)
    return system_failure("save", path.native());
  return {};
}

Result<> make_folder(const Path& path, mode_t mode, std::optional<uid_t> owner) {
  std::error_code error;
  fs::create_directories(path, error);
  TRY(outcome(error, "create", path));
  return set_access(TRY(open_file(path, O_RDONLY | O_DIRECTORY)), path, mode, owner);
}

Result<> remove_tree(const Path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return outcome(error, "remove", path);
}

Result<> make_symlink(const Path& target, const Path& link) {
  unlink(link.c_str());
  if (symlink(target.c_str(), link.c_str()) != 0) return system_failure("link", link.native());
  return {};
}

bool exists(const Path& path) { return access(path.c_str(), F_OK) == 0; }

Path resolve(const Path& path) {
  std::error_code error;
  return fs::canonical(path, error);
}

std::vector<Path> list_folder(const Path& path) {
  std::vector<Path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

int64_t tree_size(const Path& path) {
  struct stat info{};
  if (lstat(path.c_str(), &info) != 0) return 0;
  if (!S_ISDIR(info.st_mode)) return info.st_size;
  int64_t total = 0;
  for (const Path& entry : list_folder(path)) total += tree_size(entry);
  return total;
}

Result<Descriptor> lock_file(const Path& path) {
  Descriptor file = TRY(open_file(path, O_RDWR | O_CREAT));
  // A record lock, unlike flock, is not passed on to a child between fork and exec.
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(file.get(), F_SETLK, &whole) != 0) {
    return fail(ErrorKind::conflict, "in_use", "another process is using {}; stop it first",
                path.parent_path().native());
  }
  return file;
}

}  // namespace sublet::host
