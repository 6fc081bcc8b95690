// Webhooks and their queue of deliveries. With no organisation, a webhook is the operator's.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/notifications.hpp"
#include "store/paging.hpp"

namespace sublet::control::notifications {

struct Webhook {
  static constexpr std::string_view kTable = "webhooks";

  protocol::Webhook view() const { return {id, url, types, created_at}; }

  WebhookId id;
  std::optional<OrgId> org;
  std::string url;
  std::vector<protocol::NoticeType> types;
  std::string sealed_key;
  Time created_at;
};
SUBLET_RECORD(Webhook, id, org, url, types, sealed_key, created_at)

struct Delivery {
  static constexpr std::string_view kTable = "deliveries";

  protocol::Delivery view() const { return {id, notice, progress, due_at}; }

  DeliveryId id;
  WebhookId webhook;
  std::string owner;  // The webhook's organisation, or "operator".
  protocol::Notice notice;
  protocol::Progress progress;
  std::optional<Time> due_at;
  Time created_at;
};
SUBLET_RECORD(Delivery, id, webhook, owner, notice, progress, due_at, created_at)

// Whether a tenant's webhook may go to an address: not to the operator's networks, nodes or pods.
Result<std::function<bool(const IpRange&)>> tenants_reach(Tx& tx, const Policy& policy);

Result<protocol::Webhook> create_webhook(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                         const std::optional<OrgId>& org,
                                         const protocol::NewWebhook& request);
Result<Webhook> webhook(Tx& tx, const std::optional<OrgId>& org, std::string_view id);
Result<store::PageOf<Webhook>> webhooks(Tx& tx, const std::optional<OrgId>& org,
                                        const store::PageRequest& page);
Result<> remove_webhook(Tx& tx, const Webhook& webhook);

// To each of the owner's webhooks that wants it.
Result<> queue_deliveries(Tx& tx, const std::optional<OrgId>& owner,
                          const protocol::Notice& notice);
Result<Delivery> ping(Tx& tx, const Webhook& webhook);
Result<store::PageOf<Delivery>> deliveries(Tx& tx, const Webhook& webhook,
                                           const store::PageRequest& page);
Result<> forget_old_deliveries(Tx& tx);

}  // namespace sublet::control::notifications
