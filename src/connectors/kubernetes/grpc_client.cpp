#include "base/text.hpp"
#include "connectors/kubernetes/grpc.hpp"
#include "net/curl.hpp"

namespace sublet::connectors::kube {
namespace {

constexpr size_t kPrefixBytes = 5;

size_t gather(char* bytes, size_t, size_t size, void* into) {
  auto& all = *static_cast<std::string*>(into);
  return all.append(bytes, size).size() > kMostMessageBytes + kPrefixBytes ? 0 : size;
}

// Trailers come among the headers.
std::optional<std::string_view> header_in(std::string_view headers, std::string_view name) {
  for (const std::string_view line : text::split(headers, '\n')) {
    if (line.starts_with(name)) return text::trim(line.substr(name.size()));
  }
  return std::nullopt;
}

}  // namespace

std::string framed(std::string_view message) {
  std::string bytes(1, '\0');
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(message.size() >> shift);
  return bytes.append(message);
}

Result<std::string_view> unframed(std::string_view bytes) {
  const std::string_view message = bytes.substr(std::min(bytes.size(), kPrefixBytes));
  if (framed(message) != bytes) return invalid("it is not one whole, uncompressed gRPC message");
  return message;
}

Result<std::string> call(const host::Path& socket, const std::string& method,
                         std::string_view request) {
  const std::string body = framed(request);
  std::string reply, reply_headers;
  net::StringList headers;
  headers.add("content-type: application/grpc");
  headers.add("te: trailers");
  // A new connection each time, since libcurl 7.88 cannot use one of this kind twice.
  net::Transfer transfer(net::new_connection_pool());
  transfer.set(CURLOPT_URL, ("http://localhost" + method).c_str());
  transfer.set(CURLOPT_UNIX_SOCKET_PATH, socket.c_str());
  transfer.set(CURLOPT_PROXY, "");
  transfer.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE});
  transfer.set(CURLOPT_TIMEOUT_MS, 10'000L);
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  transfer.set(CURLOPT_POSTFIELDS, body.data());
  transfer.set(CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
  transfer.set(CURLOPT_WRITEFUNCTION, &gather);
  transfer.set(CURLOPT_WRITEDATA, &reply);
  transfer.set(CURLOPT_HEADERFUNCTION, &gather);
  transfer.set(CURLOPT_HEADERDATA, &reply_headers);
  const CURLcode outcome = transfer.perform({});
  const auto status = header_in(reply_headers, "grpc-status:");
  if (!status)
    return fail(ErrorKind::unavailable, "unreachable", "cannot reach {}: {}", socket.native(),
                outcome == CURLE_COULDNT_CONNECT
                    ? "nothing listens there, or root alone may connect"
                    : transfer.complaint(outcome));
  if (status != "0")
    return internal("{} refused {}: {}", socket.native(), method,
                    text::printable(header_in(reply_headers, "grpc-message:").value_or(*status)));
  return std::string(TRY(about(method, unframed(reply))));
}

}  // namespace sublet::connectors::kube
