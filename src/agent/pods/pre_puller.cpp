#include "agent/pods/pre_puller.hpp"

#include "base/log.hpp"

namespace sublet::agent {

PrePuller::PrePuller(const Layout& layout, Images& images)
    : layout_(layout),
      images_(images),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void PrePuller::want(std::vector<std::string> names) {
  const std::scoped_lock lock(mutex_);
  wanted_ = std::move(names);
  wakeup_.signal();
}

std::vector<std::string> PrePuller::fetched() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (entry.fetched) names.push_back(name);
  }
  return names;
}

bool PrePuller::is_wanted(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(wanted_, name) > 0;
}

Result<> PrePuller::fetch(const std::string& name, const LeaseId& holder,
                          const std::stop_token& stop) {
  TRY(host::make_folder(layout_.volatile_files(holder)));
  const Result<Image> image =
      images_.obtain({holder, TRY(protocol::ImageName::parse(name)), std::nullopt,
                      [&](const std::string&) -> Result<> {
                        if (!stop.stop_requested() && is_wanted(name)) return {};
                        return fail(ErrorKind::conflict, "superseded", "it is no longer wanted");
                      }});
  TRY(host::remove_tree(layout_.volatile_files(holder)));
  TRY(image);
  return {};
}

void PrePuller::work(const std::stop_token& stop) {
  SystemRandom random;
  for (; !stop.stop_requested(); wakeup_.wait(stop, 1min)) {
    std::unique_lock lock(mutex_);
    std::erase_if(entries_, [&](const auto& each) {
      if (std::ranges::count(wanted_, each.first) > 0) return false;
      images_.let_go(each.second.holder);
      return true;
    });
    for (const std::string& name : wanted_)
      entries_.try_emplace(name, LeaseId::make(SystemClock().now(), random));
    for (auto& [name, entry] : entries_) {
      if (monotonic_now() < entry.due_at || stop.stop_requested()) continue;
      lock.unlock();
      const bool fetched = log::succeeded(fetch(name, entry.holder, stop), "pre-pull " + name);
      lock.lock();
      entry.fetched |= fetched;
      // A tag can move, and an order always gets what it names now.
      entry.due_at = monotonic_now() + (fetched ? 24h : 5min);
    }
  }
}

}  // namespace sublet::agent
