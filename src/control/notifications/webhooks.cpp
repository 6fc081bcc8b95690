#include "control/notifications/webhooks.hpp"

#include <algorithm>
#include "connectors/webhooks.hpp"
#include "control/identity/organisations.hpp"
#include "control/identity/throttles.hpp"
#include "control/notifications/retries.hpp"
#include "net/url.hpp"

namespace sublet::control::notifications {
namespace {

using identity::owned_by;

constexpr size_t kMostWebhooks = 10;
constexpr identity::Throttle kPings{"pings", 60, 1h};

Result<std::vector<Webhook>> all_of(Tx& tx, const std::optional<OrgId>& org) {
  return tx.all<Webhook>(fmt::format("WHERE {}", owned_by(org)), org);
}

Result<Delivery> queue(Tx& tx, const Webhook& webhook, const protocol::Notice& notice) {
  Delivery delivery{tx.new_id<DeliveryId>(),
                    webhook.id,
                    webhook.org ? webhook.org->text() : "operator",
                    notice,
                    {},
                    tx.now(),
                    tx.now()};
  TRY(tx.insert(delivery));
  tx.notify(std::string(kDeliverTopic));
  return delivery;
}

// A name is judged by the address that it has at each delivery. This only gives an early answer.
Result<> check_url(Tx& tx, const Policy& policy, bool is_tenants, const std::string& text) {
  const net::Url url = TRY(net::Url::parse_http(text));
  const auto address = IpRange::parse(
      url.host == "localhost" || url.host.ends_with(".localhost") ? "127.0.0.1" : url.host);
  if (!is_tenants || !address || TRY(tenants_reach(tx, policy))(*address)) return {};
  return fail(ErrorKind::invalid, "address_not_allowed",
              "{} is in a private network or one of the operator's; use a public address",
              url.host);
}

}  // namespace

Result<std::function<bool(const IpRange&)>> tenants_reach(Tx& tx, const Policy& policy) {
  std::vector<IpRange> closed = connectors::attached_networks();
  closed.insert(closed.end(), unroutable_ranges().begin(), unroutable_ranges().end());
  closed.insert(closed.end(), policy.webhooks.deny.begin(), policy.webhooks.deny.end());
  closed.push_back(policy.fleet.pod_network);
  auto hosts = TRY(tx.select<std::string>(
      "SELECT DISTINCT seen_from FROM nodes WHERE removed = 0 AND supplier IS NULL"));
  for (const auto& [name, node] : policy.nodes) hosts.push_back(node.ssh_address.value_or(""));
  for (const std::string& host : hosts) {
    if (const auto address = IpRange::parse(host)) closed.push_back(*address);
  }
  return [closed, open = policy.webhooks.allow](const IpRange& address) {
    return any_contains(open, address) || !any_contains(closed, address);
  };
}

Result<protocol::Webhook> create_webhook(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                         const std::optional<OrgId>& org,
                                         const protocol::NewWebhook& request) {
  const std::string url(text::trim(request.url));
  TRY(about("url", check_url(tx, policy, org.has_value(), url)));
  if (org) TRY(identity::lock(tx, *org));
  if (TRY(all_of(tx, org)).size() >= kMostWebhooks) {
    return fail(ErrorKind::conflict, "limit_reached",
                "there are already {} webhooks; remove one first", kMostWebhooks);
  }
  const std::string key = tx.random().bytes(crypto::kKeyBytes);
  const std::set types(request.types.begin(), request.types.end());
  const Webhook created{tx.new_id<WebhookId>(),        org,     url, {types.begin(), types.end()},
                        sealer.seal(key, tx.random()), tx.now()};
  TRY(tx.insert(created));
  protocol::Webhook view = created.view();
  view.secret = "whsec_" + crypto::to_base64(key);
  return view;
}

Result<Webhook> webhook(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<Webhook>("WHERE id = ?", id));
  if (!found || found->org != org)
    return not_found("there is no webhook \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<Webhook>> webhooks(Tx& tx, const std::optional<OrgId>& org,
                                        const store::PageRequest& page) {
  return store::page<Webhook>(tx, page, owned_by(org), org);
}

Result<> remove_webhook(Tx& tx, const Webhook& webhook) {
  TRY(tx.execute("DELETE FROM deliveries WHERE webhook = ?", webhook.id));
  TRY(tx.execute("DELETE FROM webhooks WHERE id = ?", webhook.id));
  return {};
}

Result<> queue_deliveries(Tx& tx, const std::optional<OrgId>& owner,
                          const protocol::Notice& notice) {
  for (const Webhook& each : TRY(all_of(tx, owner))) {
    if (each.types.empty() || std::ranges::count(each.types, notice.type) > 0)
      TRY(queue(tx, each, notice));
  }
  return {};
}

Result<Delivery> ping(Tx& tx, const Webhook& webhook) {
  TRY(kPings.take(tx, webhook.org.value_or(OrgId()).text()));
  return queue(tx, webhook,
               {protocol::NoticeType::ping, tx.now(), webhook.org, webhook.id.text(), "Ping",
                "This is a test."});
}

Result<store::PageOf<Delivery>> deliveries(Tx& tx, const Webhook& webhook,
                                           const store::PageRequest& page) {
  return store::page<Delivery>(tx, page, "webhook = ?", webhook.id);
}

Result<> forget_old_deliveries(Tx& tx) {
  TRY(tx.execute("DELETE FROM deliveries WHERE created_at < ?", tx.now() - kKeepDeliveries));
  return {};
}

}  // namespace sublet::control::notifications
