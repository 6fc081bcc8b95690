#include "agent/volumes/shared_volume.hpp"

#include <unistd.h>

#include <mutex>

#include "base/text.hpp"
#include "host/mounts.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

constexpr int kCannot = 3;

// A file server's passing trouble must not be taken for the loss of a file.
Result<bool> is_there(const host::Path& path) {
  if (access(path.c_str(), F_OK) == 0) return true;
  if (errno == ENOENT) return false;
  return system_failure("look for", path.native());
}

Result<host::Path> mount_export(const Layout& layout, const SharedFileSettings& settings) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  host::Path root = layout.run() / "private/shared";
  if (host::is_mounted(root)) return root;
  TRY(host::make_folder(root));
  TRY(host::run(
      {"mount", "-t", "nfs", "-o", "nosuid,nodev," + settings.options, settings.nfs, root}));
  return root;
}

}  // namespace

// An empty mount point, here or on the file server, must not be taken for the file system.
Result<host::Path> shared_root(const Layout& layout, const SharedFileSettings& settings) {
  host::Path root =
      settings.nfs.empty() ? host::Path(settings.path) : TRY(mount_export(layout, settings));
  if (TRY(is_there(root / ".sublet"))) return root;
  return internal(
      "shared_files: {} has no file named .sublet, so it is not mounted, or not meant for this",
      settings.nfs.empty() ? settings.path : settings.nfs);
}

Result<std::optional<std::string>> SharedVolume::ask(const char* verb,
                                                     const std::string& argument) const {
  if (settings_.command.empty()) return std::nullopt;
  host::Arguments arguments = settings_.command;
  arguments.insert(arguments.end(), {verb, TRY(folder())});
  if (!argument.empty()) arguments.push_back(argument);
  const host::Outcome outcome = TRY(host::execute({.arguments = arguments, .timeout = 1h}));
  if (outcome.status == kCannot) return std::nullopt;
  if (outcome.status != 0)
    return internal("shared_files.command {} failed: {}", verb,
                    text::printable(outcome.errors, 1000));
  return std::string(text::trim(outcome.output));
}

Result<bool> SharedVolume::exists(const Order&) { return is_there(TRY(folder()) / "ready"); }

Result<> SharedVolume::create(const Order& order, const std::stop_token& stop) {
  const host::Path own = TRY(folder());
  TRY(wipe());
  TRY(host::make_folder(own));
  TRY(ask("create"));
  TRY(host::make_folder(own / "data", 0777));
  if (const auto& source = order.source)
    TRY(copy_files(own.parent_path() / source->volume.text() / "snapshots" / source->copy.text(),
                   own / "data", stop));
  return host::write_file(own / "ready", "");
}

Result<> SharedVolume::adjust(const Order& order, protocol::VolumeSeen& seen) {
  seen.size_bytes = size_;
  if (size_ != order.size_bytes) {
    has_quota_ = TRY(ask("quota", std::to_string(order.size_bytes))).has_value();
    seen.size_bytes = size_ = order.size_bytes;
  }
  if (!measured_at_ || monotonic_now() - *measured_at_ > 1min) {
    measured_at_ = monotonic_now();
    used_bytes_ = text::to_integer(ask("used").value_or(std::nullopt).value_or(""));
  }
  seen.size_is_enforced = has_quota_;
  seen.used_bytes = used_bytes_.transform([](int64_t bytes) { return bytes / kMiB * kMiB; });
  return {};
}

Result<int64_t> SharedVolume::make_copy(const Order&, const protocol::CopyOrder& copy,
                                        const std::stop_token&) {
  if (TRY(ask("snapshot", copy.id.text()))) return 0;
  return fail(ErrorKind::conflict, "unsupported", "the operator's file server has no snapshots");
}

Result<int64_t> SharedVolume::remove_copy(const Order&, const protocol::CopyOrder& copy,
                                          const std::stop_token&) {
  if (TRY(is_there(TRY(folder()) / "snapshots" / copy.id.text())))
    TRY(ask("drop-snapshot", copy.id.text()));
  return 0;
}

// rm works from descriptors of folders, so no link leads it out.
Result<> SharedVolume::wipe() {
  const host::Path own = TRY(folder());
  if (!TRY(is_there(own))) return {};
  TRY(ask("erase"));
  TRY(host::run({.arguments = {"rm", "-rf", "--one-file-system", own}, .timeout = 24h}));
  return TRY(is_there(own)) ? internal("{} is still there", own.native()) : Result<>();
}

protocol::Erasure SharedVolume::erasure() const {
  return {"Its files, and its snapshots",
          "Deleted from the operator's file server, whose drives are not overwritten."};
}

}  // namespace sublet::agent
