#include "connectors/webhooks.hpp"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <bit>
#include <span>
#include "base/crypto.hpp"
#include "net/http_client.hpp"

namespace sublet::connectors {
namespace {

int prefix_length(const sockaddr& mask) {
  const auto bytes =
      mask.sa_family == AF_INET
          ? std::as_bytes(std::span(&reinterpret_cast<const sockaddr_in&>(mask).sin_addr, 1))
          : std::as_bytes(std::span(&reinterpret_cast<const sockaddr_in6&>(mask).sin6_addr, 1));
  int bits = 0;
  for (const std::byte byte : bytes) bits += std::popcount(std::to_integer<unsigned>(byte));
  return bits;
}

}  // namespace

Result<> post_webhook(const WebhookPost& post, std::function<bool(const IpRange&)> may_connect,
                      const std::stop_token& stop) {
  const std::string timestamp = std::to_string(post.sent_at.time_since_epoch() / 1s);
  const std::string signature =
      crypto::hmac_sha256(post.key, fmt::format("{}.{}.{}", post.id, timestamp, post.body));
  net::HttpClient client({.base_url = post.url,
                          .timeout = 10s,
                          .most_body_bytes = 0,
                          .may_connect = std::move(may_connect)});
  const int status =
      TRY(client.send({.method = "POST",
                       .headers = {{"content-type", "application/json"},
                                   {"user-agent", "Sublet"},
                                   {"webhook-id", post.id},
                                   {"webhook-timestamp", timestamp},
                                   {"webhook-signature", "v1," + crypto::to_base64(signature)}},
                       .body = post.body},
                      stop))
          .status;
  if (status / 100 == 2) return {};
  return fail(ErrorKind::unavailable, "refused", "it answered with status {}", status);
}

std::vector<IpRange> attached_networks() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owned(first, &freeifaddrs);
  std::vector<IpRange> networks;
  for (const ifaddrs* link = first; link != nullptr; link = link->ifa_next) {
    if (link->ifa_addr == nullptr || link->ifa_netmask == nullptr) continue;
    if (const auto address = IpRange::of_socket(*link->ifa_addr)) {
      networks.push_back(
          IpRange::parse(fmt::format("{}/{}", *address, prefix_length(*link->ifa_netmask)))
              .value_or(*address));
    }
  }
  return networks;
}

}  // namespace sublet::connectors
