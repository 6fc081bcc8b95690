#include "agent/vms/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <thread>

namespace sublet::agent {

Result<> DiskCache::fetch(const ImageId& image, const host::Path& file,
                          const std::function<Result<>(const std::string&)>& on_progress) const {
  protocol::ApiClient server = connect_();
  // The server may be restarting, and it is the server that gives up on a start.
  const auto patiently = [&](const std::string& target,
                             const std::string& progress) -> Result<std::string> {
    for (;; std::this_thread::sleep_for(1s)) {
      TRY(on_progress(progress));
      auto reply = server.fetch("GET", fmt::format("/agent/v1/images/{}{}", image, target));
      if (reply || reply.error().kind != ErrorKind::unavailable) return reply;
    }
  };
  const auto map = TRY(json::parse<protocol::ImageMap>(TRY(patiently("", "Fetching the image"))));
  const host::Path draft = file.native() + ".part";
  TRY(host::make_folder(folder()));
  const host::Descriptor out = TRY(host::open_file(draft, O_WRONLY | O_CREAT | O_TRUNC));
  if (fchmod(out.get(), 0444) != 0 || ftruncate(out.get(), map.disk_bytes) != 0)
    return system_failure("size", draft.native());
  for (size_t done = 0; const protocol::ImagePiece& piece : map.pieces) {
    const std::string bytes =
        TRY(patiently(fmt::format("/piece?offset={}", piece.offset),
                      fmt::format("Fetching the image: {}%", 100 * done++ / map.pieces.size())));
    if (crypto::sha256_hex(bytes) != piece.sha256)
      return internal("the server's copy of {} is damaged at byte {}", image, piece.offset);
    lseek(out.get(), piece.offset, SEEK_SET);
    TRY(host::write_to(out, bytes));
  }
  return host::put_in_place(draft, file);
}

Result<> DiskCache::obtain(const ImageId& image, const host::Path& link,
                           const std::function<Result<>(const std::string&)>& on_progress) {
  if (host::exists(link)) return {};
  const auto take = [&] {
    const std::scoped_lock lock(mutex_);
    return in_hand_.insert(image.text()).second;
  };
  for (; !take(); std::this_thread::sleep_for(100ms)) TRY(on_progress("Waiting for the image"));
  const host::Path file = folder() / image.text();
  Result<> done = host::exists(file) ? Result<>() : fetch(image, file, on_progress);
  if (done && ::link(file.c_str(), link.c_str()) != 0) done = system_failure("link", link.native());
  const std::scoped_lock lock(mutex_);
  in_hand_.erase(image.text());
  return done;
}

// A file's change time is when a link to it last came or went.
Result<> DiskCache::evict(Duration unused_for) {
  const std::scoped_lock lock(mutex_);
  std::multimap<time_t, std::pair<host::Path, int64_t>> idle;
  int64_t total = 0;
  for (const host::Path& file : host::list_folder(folder())) {
    struct stat info{};
    if (stat(file.c_str(), &info) != 0) continue;
    total += info.st_blocks * 512;
    if (info.st_nlink == 1 && !in_hand_.contains(file.stem()))
      idle.insert({info.st_ctime, {file, info.st_blocks * 512}});
  }
  for (const auto& [since, entry] : idle) {
    if (total <= layout_.disk_for_images() &&
        std::chrono::seconds(time(nullptr) - since) < unused_for)
      break;
    TRY(host::remove_tree(entry.first));
    total -= entry.second;
  }
  return {};
}

}  // namespace sublet::agent
