#include "net/curl.hpp"

#include "base/result.hpp"

namespace sublet::net {

std::shared_ptr<CURLM> new_connection_pool() {
  static const bool started = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  require(started, "libcurl starts");
  return {curl_multi_init(), &curl_multi_cleanup};
}

Transfer::Transfer(std::shared_ptr<CURLM> pool) : pool_(std::move(pool)) {
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT_MS, 10'000L);
  set(CURLOPT_ERRORBUFFER, complaint_.data());
}

Transfer::~Transfer() {
  curl_multi_remove_handle(pool_.get(), handle_);
  curl_easy_cleanup(handle_);
}

// Through the multi interface, because only that can be woken by another thread.
CURLcode Transfer::perform(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&] { curl_multi_wakeup(pool_.get()); });
  curl_multi_add_handle(pool_.get(), handle_);
  int running = 1;
  while (!stop.stop_requested() && curl_multi_perform(pool_.get(), &running) == CURLM_OK &&
         running > 0) {
    curl_multi_poll(pool_.get(), nullptr, 0, 10'000, nullptr);
  }
  int left = 0;
  const CURLMsg* done = curl_multi_info_read(pool_.get(), &left);
  return done == nullptr ? CURLE_ABORTED_BY_CALLBACK : done->data.result;
}

std::string Transfer::complaint(CURLcode status) const {
  return complaint_[0] == '\0' ? curl_easy_strerror(status) : complaint_.data();
}

}  // namespace sublet::net
