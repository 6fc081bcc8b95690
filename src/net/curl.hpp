// Owners for libcurl's handles, for the code that calls it.
#pragma once

#include <curl/curl.h>
#include <array>
#include <memory>
#include <stop_token>
#include <string>

namespace sublet::net {

class StringList {
 public:
  void add(const std::string& line) {
    list_.reset(curl_slist_append(list_.release(), line.c_str()));
  }
  curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list_{nullptr, &curl_slist_free_all};
};

// Keeps connections open between the transfers that share it.
std::shared_ptr<CURLM> new_connection_pool();

class Transfer {
 public:
  explicit Transfer(std::shared_ptr<CURLM> pool);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(handle_, option, value);
  }
  CURL* handle() const { return handle_; }

  CURLcode perform(const std::stop_token& stop);
  std::string complaint(CURLcode status) const;

 private:
  std::shared_ptr<CURLM> pool_;
  CURL* handle_ = curl_easy_init();
  std::array<char, CURL_ERROR_SIZE> complaint_{};
};

}  // namespace sublet::net
