// Tells an organisation, or the staff, that something has happened: by webhook and by mail.
#pragma once

#include "protocol/notifications.hpp"
#include "store/tx.hpp"

namespace sublet::control::notifications {

struct News {
  protocol::NoticeType type;
  std::optional<OrgId> org;  // Empty only in news for the staff.
  std::optional<ProjectId> project;
  std::string resource;
  std::string title;
  std::string message;
  std::string path;  // In the console.
  bool by_mail = true;
};

// Mail goes to the people whose role lets them see the thing, unless they have muted its topic.
Result<> tell_tenant(Tx& tx, const News& news);
Result<> tell_staff(Tx& tx, const News& news);

}  // namespace sublet::control::notifications
