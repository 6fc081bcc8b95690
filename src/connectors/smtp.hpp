// Hands mail to the operator's SMTP server.
#pragma once

#include <stop_token>
#include "base/shape.hpp"

namespace sublet::connectors {

struct MailSettings {
  std::string url;
  std::string from;
  std::string username;
  std::string password;
  std::optional<bool> require_tls;  // Unless the server is on loopback.
};
SUBLET_RECORD(MailSettings, url, from, username, password, require_tls)

Result<> check(const MailSettings& settings);

struct Envelope {
  std::string id;
  Time date;
  std::string from_name;
  std::optional<std::string> reply_to;
  std::string to;
  std::string subject;
  std::string text;
  std::string html;
};

// An `invalid` error means that the server has refused the recipient for good.
Result<> send_mail(const MailSettings& settings, const Envelope& envelope,
                   const std::stop_token& stop);

}  // namespace sublet::connectors
