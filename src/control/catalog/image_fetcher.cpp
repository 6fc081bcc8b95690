#include "control/catalog/image_fetcher.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/notifications/webhooks.hpp"

namespace sublet::control::catalog {

Result<> ImageFetcher::erase(const MachineImage& image) {
  TRY(files_.remove(image.id));
  return database_.write([&](Tx& tx) -> Result<> {
    TRY(tx.execute("DELETE FROM image_sources WHERE image = ?", image.id));
    TRY(tx.execute("DELETE FROM images WHERE id = ?", image.id));
    return {};
  });
}

Result<> ImageFetcher::fetch(const MachineImage& image, const std::stop_token& stop) {
  connectors::FetchLimits limits{policy_.images.largest.count};
  const auto sealed = TRY(database_.read([&](Tx& tx) -> Result<std::vector<std::string>> {
    if (image.org) limits.may_connect = TRY(notifications::tenants_reach(tx, policy_));
    return tx.select<std::string>("SELECT sealed FROM image_sources WHERE image = ?", image.id);
  }));
  if (sealed.empty()) return {};
  const auto fetched = files_.fetch(
      image.id, TRY(json::parse<connectors::ImageSource>(TRY(sealer_.open(sealed.front())))),
      limits, stop);
  // It is begun again at the next start.
  if (stop.stop_requested()) return {};
  log::succeeded(fetched, "fetch " + image.id.text());
  return database_.write([&](Tx& tx) -> Result<> {
    TRY(tx.execute("DELETE FROM image_sources WHERE image = ?", image.id));
    TRY(tx.lock("images", image.id.text()));
    MachineImage now = TRY(tx.find<MachineImage>("WHERE id = ?", image.id)).value();
    if (now.state != protocol::ImageState::fetching) return {};
    now.state = fetched ? protocol::ImageState::ready : protocol::ImageState::failed;
    if (fetched) {
      now.checksum = fetched->checksum;
      now.disk_bytes = fetched->disk_bytes;
      now.stored_bytes = fetched->stored_bytes;
      now.fetched_at = tx.now();
    } else {
      now.failure = image.org && fetched.error().kind == ErrorKind::internal
                        ? "the server failed; tell the operator"
                        : text::printable(fetched.error().detail, 400);
    }
    return tx.update(now);
  });
}

Result<bool> ImageFetcher::attend_to_next(const std::stop_token& stop) {
  for (const MachineImage& image : TRY(database_.read([](Tx& tx) {
         return tx.all<MachineImage>("WHERE state IN ('fetching', 'removed') ORDER BY id");
       }))) {
    std::unique_lock lock(mutex_);
    if (!busy_.insert(image.org).second) continue;
    lock.unlock();
    const Result<> done =
        image.state == protocol::ImageState::removed ? erase(image) : fetch(image, stop);
    lock.lock();
    busy_.erase(image.org);
    TRY(done);
    return true;
  }
  return false;
}

}  // namespace sublet::control::catalog
