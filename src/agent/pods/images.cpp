#include "agent/pods/images.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace sublet::agent {
namespace {

// As `podman images` prints it.
struct StoredImage {
  std::string Id;
  std::vector<std::string> Names;
  int64_t Size = 0;
};
SUBLET_RECORD(StoredImage, Id, Names, Size)

bool is_operators(const StoredImage& image) {
  return std::ranges::any_of(image.Names,
                             [](auto& name) { return name.starts_with("localhost/"); });
}

}  // namespace

Images::Images(const Layout& layout, const Settings& settings, const Podman& podman,
               const Clock& clock)
    : layout_(layout),
      settings_(settings),
      podman_(podman),
      clock_(clock),
      puller_(layout, settings, podman),
      index_(host::read_json<ImageIndex>(layout.data() / "images.json").value_or(ImageIndex())) {
  log::succeeded(puller_.remove_downloads(), "remove old downloads");
}

Result<Image> Images::inspect(const std::string& name) const {
  auto found = TRY(json::parse<std::vector<Image>>(TRY(podman_.run({"image", "inspect", name})),
                                                   json::Reading::foreign));
  if (found.size() != 1)
    return internal("Podman knows {} images by the name {}", found.size(), name);
  return std::move(found.front());
}

// Podman would also match the name's digest or ending against other tenants' private images.
Result<Image> Images::find_local(const protocol::ImageName& name) const {
  Result<Image> image = inspect(name.text());
  if (image && std::ranges::count(image->RepoTags, name.text()) > 0) return image;
  return fail(ErrorKind::invalid, "image_not_found",
              "the node has no image {}; check its name and tag", name);
}

Result<std::string> Images::pull_or_recall(const PullRequest& request) {
  const std::string name = request.image.text();
  Result<std::string> id =
      puller_.pull(request, std::max<int64_t>(layout_.disk_for_images() - held_bytes_, 0));
  const std::scoped_lock lock(mutex_);
  if (id && !request.login) index_.public_ids[name] = *id;
  // An image that anyone could pull may be run from the cache while its registry is away.
  const auto cached = index_.public_ids.find(name);
  if (id || cached == index_.public_ids.end()) return id;
  if (id.error().kind == ErrorKind::unavailable) return cached->second;
  if (!request.login) index_.public_ids.erase(cached);
  return id;
}

// An id stands for its content, so Podman need be asked only once.
Result<Image> Images::describe(const std::string& id) {
  std::unique_lock lock(mutex_);
  if (described_.contains(id)) return described_.at(id);
  lock.unlock();
  const Image image = TRY(inspect(id));
  lock.lock();
  return described_[id] = image;
}

Result<Image> Images::obtain(const PullRequest& request) {
  const std::shared_lock obtaining(obtaining_);
  Image image = TRY(request.image.is_local() ? find_local(request.image)
                                             : describe(TRY(pull_or_recall(request))));
  hold(request.lease, image.Id);
  return image;
}

void Images::hold(const LeaseId& lease, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  held_[lease] = id;
}

void Images::let_go(const LeaseId& lease) {
  const std::scoped_lock lock(mutex_);
  const auto held = held_.extract(lease);
  if (!held) return;
  index_.last_used[held.mapped()] = clock_.now();
  save_index();
}

Result<> Images::evict() {
  auto stored = TRY(json::parse<std::vector<StoredImage>>(
      TRY(podman_.run({"images", "--format=json"})), json::Reading::foreign));
  // A pull may be reusing an old image's layers, so during one only the need for room evicts.
  const std::unique_lock nobody_obtaining(obtaining_, std::try_to_lock);
  const std::scoped_lock lock(mutex_);
  // Podman lists an image once for each of its names.
  std::ranges::sort(stored, {}, &StoredImage::Id);
  stored.erase(std::ranges::unique(stored, {}, &StoredImage::Id).begin(), stored.end());
  const auto is_held = [&](const StoredImage& image) {
    return std::ranges::any_of(held_, [&](auto& entry) { return entry.second == image.Id; });
  };
  int64_t total = 0, held_bytes = 0;
  for (const StoredImage& image : stored) {
    total += image.Size;
    held_bytes += is_held(image) ? image.Size : 0;
    index_.last_used.try_emplace(image.Id, clock_.now());
    if (is_held(image)) index_.last_used[image.Id] = clock_.now();
  }
  held_bytes_ = held_bytes;
  std::ranges::sort(stored, {},
                    [&](const StoredImage& image) { return index_.last_used[image.Id]; });
  for (const StoredImage& image : stored) {
    const bool stale = nobody_obtaining &&
                       clock_.now() - index_.last_used[image.Id] >= settings_.images.keep_unused;
    if (is_held(image) || is_operators(image) || (!stale && total <= layout_.disk_for_images()))
      continue;
    // Forced, since it may have several names. No container uses an image that is not held.
    TRY(podman_.run({"rmi", "--force", image.Id}));
    log::info("image evicted", {{"image", image.Id}, {"bytes", image.Size}});
    total -= image.Size;
    index_.last_used.erase(image.Id);
    described_.erase(image.Id);
    std::erase_if(index_.public_ids, [&](auto& entry) { return entry.second == image.Id; });
  }
  save_index();
  return {};
}

void Images::save_index() const {
  log::succeeded(
      host::write_file(layout_.data() / "images.json", json::print(index_), {.durable = false}),
      "save the index of images");
}

}  // namespace sublet::agent
