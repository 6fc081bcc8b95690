// What a mail says, and how it looks under the operator's brand.
#pragma once

#include "connectors/smtp.hpp"
#include "control/policy/policy.hpp"
#include "store/tx.hpp"

namespace sublet::control::notifications {

struct Letter {
  std::string subject;
  std::vector<std::string> paragraphs;
  std::string button;
  std::string path;  // In a console.
  bool for_staff = false;
  std::optional<std::string> sealed_token;  // Goes after `#`, so that it reaches no log.
};
SUBLET_RECORD(Letter, subject, paragraphs, button, path, for_staff, sealed_token)

Result<std::string> link_of(const Letter& letter, const Site& site, const crypto::Sealer& sealer);
// Fills in all but the id, the date and the recipient.
Result<connectors::Envelope> lay_out(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                     const Letter& letter);

}  // namespace sublet::control::notifications
