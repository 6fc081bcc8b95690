#include "agent/layout.hpp"

#include "host/mounts.hpp"

namespace sublet::agent {
namespace {

using host::Path;

struct Installation {
  std::string name;
  int64_t first_free_bytes = 0;
};
SUBLET_RECORD(Installation, name, first_free_bytes)

int64_t free_bytes(const Path& folder) {
  std::error_code error;
  const auto space = std::filesystem::space(folder, error);
  return error ? 0 : static_cast<int64_t>(space.available);
}

Result<Installation> installation_in(const Path& data) {
  const Path file = data / "installation.json";
  if (host::exists(file)) return host::read_json<Installation>(file);
  Installation fresh{"sublet" + SystemRandom().token(4), free_bytes(data)};
  TRY(host::write_file(file, json::print(fresh)));
  return fresh;
}

Result<> mount_at(const Path& source, const Path& target) {
  if (host::is_mounted(target)) return {};
  TRY(host::make_folder(target));
  return host::bind_mount(source, target);
}

}  // namespace

Result<Layout> Layout::open(const Settings& settings) {
  Layout layout;
  TRY(host::make_folder(settings.data, 0711));
  layout.lock_ = TRY(host::lock_file(Path(settings.data) / "lock"));
  const Installation installation = TRY(installation_in(settings.data));
  layout.name_ = installation.name;
  const int64_t tenth = installation.first_free_bytes / 10;
  layout.disk_for_pods_ = settings.pods.disk_size.value_or(Bytes{7 * tenth}).count;
  layout.disk_for_images_ = settings.images.cache_size.value_or(Bytes{2 * tenth}).count;

  TRY(host::make_folder(layout.run(), 0711));
  TRY(mount_at(settings.data, layout.data()));
  if (settings.gpus.driver_root != "/") {
    layout.driver_root_ = layout.run() / "driver";
    TRY(mount_at(settings.gpus.driver_root, layout.driver_root_));
  }
  for (const Path& folder : {layout.run() / "pods", layout.data() / "pods"})
    TRY(host::make_folder(folder, 0711));
  // The kernel gives a user namespace a /proc only if some /proc is mounted with nothing over it,
  // which is not so on a host that protects /proc/sys.
  const Path proc = layout.run() / "private/proc";
  TRY(host::make_folder(proc.parent_path()));
  if (!host::is_mounted(proc)) TRY(host::make_folder(proc));
  TRY(host::mount_proc(proc));
  return layout;
}

std::vector<Path> Layout::started_pods(const Settings& settings) {
  Layout layout;
  layout.name_ = host::read_json<Installation>(Path(settings.data) / "installation.json")
                     .value_or(Installation())
                     .name;
  std::vector<Path> folders = host::list_folder(layout.run() / "pods");
  for (Path& folder : folders) folder = Path(settings.data) / "pods" / folder.filename();
  return folders;
}

Result<> Layout::close() const {
  TRY(host::remove_tree(cdi_file()));
  TRY(host::unmount_beneath(run()));
  return host::remove_tree(run());
}

bool Layout::is_disk_nearly_full() const { return free_bytes(data()) < 200 * kMiB; }

}  // namespace sublet::agent
