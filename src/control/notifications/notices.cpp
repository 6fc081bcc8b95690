#include "control/notifications/notices.hpp"

#include <algorithm>
#include "control/identity/members.hpp"
#include "control/notifications/outbox.hpp"
#include "control/notifications/webhooks.hpp"

namespace sublet::control::notifications {
namespace {

using protocol::MailTopic;
using protocol::Permission;

struct Audience {
  Permission permission;
  std::optional<MailTopic> topic;  // With none, it cannot be muted.
};

Audience audience_of(protocol::NoticeType type) {
  using enum protocol::NoticeType;
  if (type <= lease_policed || type == backup_failed)
    return {Permission::run_leases, MailTopic::leases};
  if (type <= invoice_issued || type == payout_issued || type == books_differ ||
      type == supplier_applied)
    return {Permission::read_invoices, MailTopic::billing};
  if (type <= ticket_resolved) return {Permission::use_support, MailTopic::support};
  if (type >= repair_opened && type <= automation_halted)
    return {Permission::administer, MailTopic::leases};
  return {Permission::administer};
}

Result<> tell(Tx& tx, const std::optional<OrgId>& owner, const Audience& audience,
              const News& news) {
  TRY(queue_deliveries(tx, owner,
                       {news.type, tx.now(), news.org, news.resource, news.title, news.message}));
  if (!news.by_mail) return {};
  const Letter letter{news.title,
                      {news.message},
                      "Open the console",
                      owner ? fmt::format("{}?org={}", news.path, *owner) : news.path,
                      !owner};
  for (const identity::Member& member : TRY(identity::all_members(tx, owner))) {
    if (!identity::Tenant{OrgId(), identity::reach_of(member.access, audience.permission).projects}
             .covers(news.project))
      continue;
    const identity::User user = TRY(identity::user(tx, member.user_id));
    if (std::ranges::count(user.muted, audience.topic) == 0)
      TRY(queue_mail(tx, user.email, letter));
  }
  return {};
}

}  // namespace

Result<> tell_tenant(Tx& tx, const News& news) {
  return tell(tx, news.org, audience_of(news.type), news);
}

Result<> tell_staff(Tx& tx, const News& news) {
  const std::optional<MailTopic> topic = audience_of(news.type).topic;
  return tell(
      tx, std::nullopt,
      {topic == MailTopic::billing ? Permission::manage_money : Permission::serve_customers, topic},
      news);
}

}  // namespace sublet::control::notifications
