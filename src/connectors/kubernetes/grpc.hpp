// As much of gRPC as the kubelet's Unix sockets need. HTTP/2 is libcurl's and nghttp2's.
#pragma once

#include <functional>
#include <map>
#include <thread>

#include "host/files.hpp"

namespace sublet::connectors::kube {

constexpr size_t kMostMessageBytes = 16 * kMiB;

// A message as it travels, with its length in front; and back.
std::string framed(std::string_view message);
Result<std::string_view> unframed(std::string_view bytes);

// `method` is such as "/v1.PodResourcesLister/List".
Result<std::string> call(const host::Path& socket, const std::string& method,
                         std::string_view request);

// Both kinds run on the server's one thread.
struct Methods {
  std::map<std::string, std::function<Result<std::string>(std::string_view)>> calls;
  // Streams that never end. Each is asked a few times a second, and sends its answer if that is
  // new.
  std::map<std::string, std::function<std::string()>> feeds;
};

// Replaces whatever is at `socket`, and serves it for as long as the thread is kept.
Result<std::jthread> serve(const host::Path& socket, Methods methods);

}  // namespace sublet::connectors::kube
