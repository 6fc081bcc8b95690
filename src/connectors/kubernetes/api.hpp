// A client of a Kubernetes API server. One thread at a time may use it.
#pragma once

#include "base/json_view.hpp"
#include "connectors/kubernetes/objects.hpp"
#include "host/files.hpp"
#include "net/http_client.hpp"

namespace sublet::connectors::kube {

class Api {
 public:
  // The token is read for each request, because the kubelet replaces it.
  explicit Api(net::ClientSettings settings, host::Path token_file = {})
      : client_(std::move(settings)), token_file_(std::move(token_file)) {}

  // The body of a successful reply. A 404 is `not_found`, a 409 `conflict` and a 429
  // `rate_limited`. PATCH is a JSON merge patch.
  Result<std::string> send(const std::string& method, const std::string& path,
                           std::string body = {});

  template <class T>
  Result<T> get(const std::string& path) {
    return about(path, json::parse<T>(TRY(send("GET", path)), json::Reading::foreign));
  }

  // Each is read by itself, so that one odd object hides no other, and no large tree is built.
  template <class T>
  Result<std::vector<T>> list(const std::string& path) {
    const std::string body = TRY(send("GET", path));
    if (json::member_of(body, "kind").empty()) return internal("{} is not a list", path);
    std::vector<T> all;
    for (json::Cursor items(json::member_of(body, "items")); items.next();) {
      if (auto item = json::parse<T>(items.value, json::Reading::foreign))
        all.push_back(*std::move(item));
    }
    return all;
  }

 private:
  net::HttpClient client_;
  host::Path token_file_;
};

}  // namespace sublet::connectors::kube
