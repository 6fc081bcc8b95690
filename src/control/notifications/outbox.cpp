#include "control/notifications/outbox.hpp"

#include "base/log.hpp"
#include "control/notifications/retries.hpp"

namespace sublet::control::notifications {

Result<Mail> queue_mail(Tx& tx, const std::string& recipient, Letter letter) {
  Mail mail{tx.new_id<MailId>(), recipient, std::move(letter), {}, tx.now(), tx.now()};
  TRY(tx.insert(mail));
  tx.notify(std::string(kDeliverTopic));
  return mail;
}

Result<store::PageOf<Mail>> outbox(Tx& tx, const store::PageRequest& page) {
  return store::page<Mail>(tx, page, store::Where());
}

Result<protocol::Mail> view_of(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                               const Mail& mail) {
  protocol::Mail view{.id = mail.id,
                      .to = mail.recipient,
                      .subject = mail.letter.subject,
                      .progress = mail.progress,
                      .created_at = mail.created_at};
  if (policy.site.sends_mail) return view;
  view.text = TRY(lay_out(tx, policy, sealer, mail.letter)).text;
  view.link = TRY(link_of(mail.letter, policy.site, sealer));
  return view;
}

Result<bool> send_next_mail(store::Database& database, const Policy& policy,
                            const crypto::Sealer& sealer,
                            const std::function<Result<>(const connectors::Envelope&)>& send) {
  auto mail = TRY(database.read(
      [](Tx& tx) { return tx.find<Mail>("WHERE due_at <= ? ORDER BY due_at LIMIT 1", tx.now()); }));
  if (!mail) return false;
  if (TRY(database.write([&](Tx& tx) {
        return tx.execute("UPDATE mail SET due_at = ? WHERE id = ? AND due_at = ?",
                          tx.now() + kAttemptTime, mail->id, mail->due_at);
      })) == 0) {
    return true;
  }
  connectors::Envelope envelope =
      TRY(database.read([&](Tx& tx) { return lay_out(tx, policy, sealer, mail->letter); }));
  envelope.id = mail->id.text();
  envelope.date = mail->created_at;
  envelope.to = mail->recipient;
  const Result<> outcome = send(envelope);
  log::succeeded(outcome, "send a mail");
  TRY(database.write([&](Tx& tx) {
    Mail tried = *mail;
    tried.due_at = note_attempt(tried.progress, outcome, tx.now());
    if (!tried.due_at) tried.letter.sealed_token.reset();
    return tx.update(tried);
  }));
  return true;
}

Result<> forget_old_mail(Tx& tx) {
  TRY(tx.execute("DELETE FROM mail WHERE created_at < ?", tx.now() - kKeepDeliveries));
  return {};
}

}  // namespace sublet::control::notifications
