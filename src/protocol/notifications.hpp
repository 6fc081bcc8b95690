// Webhooks, their deliveries, and the mail outbox on the wire.
#pragma once

#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(NoticeType, lease_active, lease_impaired, lease_stopped, lease_ended, lease_failed,
            lease_expiring, lease_extended, lease_placed, lease_interruption, reservation_at_risk,
            lease_program_fault, lease_repair, lease_policed, credit_posted, balance_low,
            budget_reached, payment_received, payment_failed, payment_reversed, credit_note_issued,
            invoice_overdue, reconciliation_flagged, invoice_issued, ticket_opened, ticket_replied,
            ticket_resolved, organisation_signed_up, organisation_approved, organisation_suspended,
            organisation_resumed, repair_opened, repair_needs_person, repair_closed,
            automation_halted, backup_failed, wipe_failed, ping, supplier_applied, supplier_changed,
            node_verified, payout_issued, books_differ)

// The body of a webhook.
struct Notice {
  NoticeType type{};
  Time timestamp;
  std::optional<OrgId> org;
  std::string resource;
  std::string title;
  std::string message;
};
SUBLET_RECORD(Notice, type, timestamp, org, resource, title, message)

struct NewWebhook {
  std::string url;
  std::vector<NoticeType> types;

  static constexpr Note kNotes[] = {{"types", "Empty means all."}};
};
SUBLET_RECORD(NewWebhook, url, types)

struct Webhook {
  WebhookId id;
  std::string url;
  std::vector<NoticeType> types;
  Time created_at;
  std::optional<std::string> secret;

  static constexpr Note kNotes[] = {
      {"secret", "Signs deliveries. It is shown only when it is made."}};
};
SUBLET_RECORD(Webhook, id, url, types, created_at, secret)

SUBLET_ENUM(DeliveryState, waiting, delivered, failed)

struct Progress {
  DeliveryState state{};
  int attempts = 0;
  std::optional<std::string> last_error;
};
SUBLET_RECORD(Progress, state, attempts, last_error)

struct Delivery {
  DeliveryId id;
  Notice notice;
  Progress progress;
  std::optional<Time> next_attempt_at;
};
SUBLET_RECORD(Delivery, id, notice, progress, next_attempt_at)

struct Mail {
  MailId id;
  std::string to;
  std::string subject;
  std::optional<std::string> text;
  std::optional<std::string> link;
  Progress progress;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"text", "Shown, like `link`, only while no mail server is set up."}};
};
SUBLET_RECORD(Mail, id, to, subject, text, link, progress, created_at)

}  // namespace sublet::protocol
