#include "control/metal/yard.hpp"

#include "base/log.hpp"
#include "control/metal/foreman.hpp"

namespace sublet::control::metal {

// A foreman's last commit calls `hear`, so all have ended before any post goes.
Yard::~Yard() {
  for (auto& [topic, post] : posts_) post.thread.request_stop();
  for (auto& [topic, post] : posts_) post.thread.join();
}

void Yard::work(const NodeId& node, Post& post, const std::stop_token& stop) const {
  Foreman foreman(works_, node, stop);
  while (!stop.stop_requested()) {
    const auto next = foreman.take_a_turn();
    log::succeeded(next, "look after a metal node");
    if (next == Foreman::Next::never) break;
    if (next != Foreman::Next::at_once) post.due.wait(stop, works_.policy.fleet.report_every);
  }
  post.has_ended = true;
}

Result<> Yard::muster() {
  const auto nodes = TRY(
      works_.database.read([](Tx& tx) { return tx.select<NodeId>("SELECT id FROM metal_nodes"); }));
  const std::scoped_lock lock(mutex_);
  std::erase_if(posts_, [](const auto& each) { return each.second.has_ended.load(); });
  for (const NodeId& node : nodes) {
    const auto [entry, is_new] = posts_.try_emplace(fleet::topic_of(node));
    if (is_new)
      entry->second.thread =
          std::jthread([this, node, &post = entry->second](const std::stop_token& stop) {
            work(node, post, stop);
          });
  }
  return {};
}

void Yard::hear(std::string_view topic) {
  const std::scoped_lock lock(mutex_);
  if (const auto post = posts_.find(topic); post != posts_.end()) post->second.due.signal();
}

}  // namespace sublet::control::metal
