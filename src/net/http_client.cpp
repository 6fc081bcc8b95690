#include "net/http_client.hpp"

#include <curl/curl.h>

#include <array>

#include "base/text.hpp"

namespace sublet::net {
namespace {

class StringList {
 public:
  void add(const std::string& line) {
    list_.reset(curl_slist_append(list_.release(), line.c_str()));
  }
  curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> list_{nullptr, &curl_slist_free_all};
};

size_t take_body(char* bytes, size_t, size_t size, void* response) {
  static_cast<Response*>(response)->body.append(bytes, size);
  return size;
}

size_t take_header(char* bytes, size_t, size_t size, void* response) {
  const std::string_view line(bytes, size);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<Response*>(response)->headers[text::lower(line.substr(0, colon))] =
        text::trim(line.substr(colon + 1));
  }
  return size;
}

void set_pem(CURL* curl, CURLoption option, std::string& pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  curl_easy_setopt(curl, option, &blob);
}

void set_trust(CURL* curl, ClientSettings& settings) {
  if (settings.unverified) {
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (settings.unverified || !settings.authority.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  if (!settings.authority.empty()) set_pem(curl, CURLOPT_CAINFO_BLOB, settings.authority);
  if (settings.credential) {
    set_pem(curl, CURLOPT_SSLCERT_BLOB, settings.credential->certificate);
    set_pem(curl, CURLOPT_SSLKEY_BLOB, settings.credential->key);
  }
}

// Through the multi interface, because only that can be woken by another thread.
CURLcode perform(CURLM* transfers, CURL* curl, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&] { curl_multi_wakeup(transfers); });
  curl_multi_add_handle(transfers, curl);
  int running = 1;
  while (!stop.stop_requested() && curl_multi_perform(transfers, &running) == CURLM_OK &&
         running > 0) {
    curl_multi_poll(transfers, nullptr, 0, 10'000, nullptr);
  }
  int left = 0;
  const CURLMsg* done = curl_multi_info_read(transfers, &left);
  const CURLcode status = done == nullptr ? CURLE_ABORTED_BY_CALLBACK : done->data.result;
  curl_multi_remove_handle(transfers, curl);
  return status;
}

}  // namespace

HttpClient::HttpClient(ClientSettings settings) : settings_(std::move(settings)) {
  static const bool started = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  require(started, "libcurl starts");
  transfers_.reset(curl_multi_init(), &curl_multi_cleanup);
}

Result<Response> HttpClient::send(const Request& request, const std::stop_token& stop) {
  Response response;
  std::array<char, CURL_ERROR_SIZE> complaint{};
  StringList headers;
  StringList route;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owned(curl_easy_init(),
                                                                  &curl_easy_cleanup);
  CURL* curl = owned.get();

  curl_easy_setopt(curl, CURLOPT_URL, (settings_.base_url + request.target).c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  for (const auto& [name, value] : request.headers) {
    headers.add(fmt::format("{}: {}", name, text::printable(value, SIZE_MAX)));
  }
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  if (!request.body.empty() || request.method == "POST") {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
  }
  if (settings_.connect_to) {
    route.add("::" + settings_.connect_to->text());
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, route.get());
  }
  if (settings_.connect_to || settings_.base_url.contains("//127.") ||
      settings_.base_url.contains("//localhost")) {
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
  }
  set_trust(curl, settings_);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, 10'000L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(settings_.timeout.count()));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, complaint.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &take_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &take_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response);

  if (const CURLcode status = perform(transfers_.get(), curl, stop); status != CURLE_OK) {
    const bool untrusted = status == CURLE_PEER_FAILED_VERIFICATION;
    return fail(ErrorKind::unavailable, untrusted ? "untrusted_server" : "unreachable",
                "cannot {} {}: {}", untrusted ? "trust" : "reach",
                settings_.connect_to ? settings_.connect_to->text() : settings_.base_url,
                complaint[0] == '\0' ? curl_easy_strerror(status) : complaint.data());
  }
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  response.status = static_cast<int>(status);
  return response;
}

}  // namespace sublet::net
