// Mail is queued in the transaction that gives rise to it, and sent afterwards, at least once.
#pragma once

#include "control/notifications/letter.hpp"
#include "protocol/notifications.hpp"
#include "store/database.hpp"
#include "store/paging.hpp"

namespace sublet::control::notifications {

struct Mail {
  static constexpr std::string_view kTable = "mail";

  MailId id;
  std::string recipient;
  Letter letter;
  protocol::Progress progress;
  std::optional<Time> due_at;
  Time created_at;
};
SUBLET_RECORD(Mail, id, recipient, letter, progress, due_at, created_at)

Result<Mail> queue_mail(Tx& tx, const std::string& recipient, Letter letter);
Result<store::PageOf<Mail>> outbox(Tx& tx, const store::PageRequest& page);
// Its links can take over accounts, so staff see its text only where nothing else can deliver it.
Result<protocol::Mail> view_of(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                               const Mail& mail);

// Makes one attempt that is due, and returns whether there was one.
Result<bool> send_next_mail(store::Database& database, const Policy& policy,
                            const crypto::Sealer& sealer,
                            const std::function<Result<>(const connectors::Envelope&)>& send);
Result<> forget_old_mail(Tx& tx);

}  // namespace sublet::control::notifications
