// Posts a webhook, signed as the Standard Webhooks specification says.
#pragma once

#include <functional>
#include <stop_token>
#include "base/addresses.hpp"
#include "base/time.hpp"

namespace sublet::connectors {

struct WebhookPost {
  std::string url;
  std::string key;  // The secret's bytes.
  std::string id;
  Time sent_at;
  std::string body;
};

// Succeeds on a 2xx. It follows no redirect, and connects only where `may_connect` allows.
Result<> post_webhook(const WebhookPost& post, std::function<bool(const IpRange&)> may_connect,
                      const std::stop_token& stop);

// The networks that this machine's own interfaces are on.
std::vector<IpRange> attached_networks();

}  // namespace sublet::connectors
