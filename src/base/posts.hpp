// A thread for each of some slow things, which a topic wakes.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <thread>

#include "base/wakeup.hpp"

namespace sublet {

class Posts {
 public:
  using Work = std::function<void(Wakeup& due, const std::stop_token& stop)>;

  Posts() = default;
  Posts(const Posts&) = delete;
  Posts& operator=(const Posts&) = delete;
  // A thread's last act may be to call `hear`, so all have ended before any post goes.
  ~Posts() {
    for (auto& [topic, post] : posts_) post.thread.request_stop();
    for (auto& [topic, post] : posts_) post.thread.join();
  }

  // Starts the work, unless the topic has a post already.
  void fill(const std::string& topic, Work work) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = posts_.try_emplace(topic);
    if (!is_new) return;
    entry->second.thread =
        std::jthread([work = std::move(work), &post = entry->second](const std::stop_token& stop) {
          work(post.due, stop);
          post.has_ended = true;
        });
  }

  void clear_ended() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(posts_, [](const auto& each) { return each.second.has_ended.load(); });
  }

  void hear(std::string_view topic) {
    const std::scoped_lock lock(mutex_);
    if (const auto post = posts_.find(topic); post != posts_.end()) post->second.due.signal();
  }

 private:
  struct Post {
    Wakeup due;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  std::mutex mutex_;
  std::map<std::string, Post, std::less<>> posts_;
};

}  // namespace sublet
