#include "connectors/smtp.hpp"

#include <ctime>
#include "base/addresses.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"
#include "net/curl.hpp"
#include "net/url.hpp"

namespace sublet::connectors {
namespace {

// RFC 2047 words, each of whole characters. Nothing in the text can end the header or add to it.
std::string encoded(std::string_view text) {
  if (text.size() < 70 && text::is_word(text, " -")) return std::string(text);
  std::vector<std::string> words;
  while (!text.empty()) {
    size_t length = std::min<size_t>(text.size(), 42);
    while (length > 1 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
    words.push_back(fmt::format("=?UTF-8?B?{}?=", crypto::to_base64(text.substr(0, length))));
    text.remove_prefix(length);
  }
  return text::join(words, "\r\n ");
}

void add_headers(net::StringList& headers, const MailSettings& settings, const Envelope& envelope) {
  const time_t seconds = envelope.date.time_since_epoch() / 1s;
  tm parts{};
  std::array<char, 64> date{};
  std::strftime(date.data(), date.size(), "Date: %a, %d %b %Y %H:%M:%S +0000",
                gmtime_r(&seconds, &parts));
  headers.add(date.data());
  headers.add(fmt::format("From: {} <{}>", encoded(envelope.from_name), settings.from));
  headers.add(fmt::format("To: <{}>", envelope.to));
  if (envelope.reply_to) headers.add(fmt::format("Reply-To: <{}>", *envelope.reply_to));
  headers.add("Subject: " + encoded(envelope.subject));
  headers.add(fmt::format("Message-ID: <{}{}>", envelope.id,
                          settings.from.substr(settings.from.find('@'))));
  headers.add("Auto-Submitted: auto-generated");
  headers.add("Content-Type: multipart/alternative");
}

void add_part(curl_mime* message, const std::string& content, const char* type) {
  curl_mimepart* part = curl_mime_addpart(message);
  curl_mime_data(part, content.data(), content.size());
  curl_mime_type(part, type);
  curl_mime_encoder(part, "base64");
}

}  // namespace

Result<> check(const MailSettings& settings) {
  if (settings.url.empty()) return {};
  const auto url = net::Url::parse(settings.url);
  if (!url || (url->scheme != "smtp" && url->scheme != "smtps")) {
    return invalid(
        "mail.url: write it like smtp://mail.example.com:587 or smtps://mail.example.com");
  }
  TRY(about("mail.from", mail_address(settings.from)));
  return {};
}

Result<> send_mail(const MailSettings& settings, const Envelope& envelope,
                   const std::stop_token& stop) {
  net::StringList recipients, headers;
  std::unique_ptr<curl_mime, decltype(&curl_mime_free)> message(nullptr, &curl_mime_free);
  net::Transfer transfer(net::new_connection_pool());
  transfer.set(CURLOPT_URL, settings.url.c_str());
  transfer.set(CURLOPT_PROXY, "");
  transfer.set(CURLOPT_TIMEOUT, 60L);
  if (settings.require_tls.value_or(!is_loopback(TRY(net::Url::parse(settings.url)).host))) {
    transfer.set(CURLOPT_USE_SSL, long{CURLUSESSL_ALL});
  }
  if (!settings.username.empty()) {
    transfer.set(CURLOPT_USERNAME, settings.username.c_str());
    transfer.set(CURLOPT_PASSWORD, settings.password.c_str());
  }
  transfer.set(CURLOPT_MAIL_FROM, settings.from.c_str());
  recipients.add(envelope.to);
  transfer.set(CURLOPT_MAIL_RCPT, recipients.get());
  add_headers(headers, settings, envelope);
  transfer.set(CURLOPT_HTTPHEADER, headers.get());
  message.reset(curl_mime_init(transfer.handle()));
  add_part(message.get(), envelope.text, "text/plain; charset=utf-8");
  add_part(message.get(), envelope.html, "text/html; charset=utf-8");
  transfer.set(CURLOPT_MIMEPOST, message.get());

  const CURLcode status = transfer.perform(stop);
  if (status == CURLE_OK) return {};
  const std::string complaint = transfer.complaint(status);
  return fail(
      complaint.starts_with("RCPT failed: 55") ? ErrorKind::invalid : ErrorKind::unavailable,
      "mail_failed", "the mail server did not take it: {}", text::printable(complaint));
}

}  // namespace sublet::connectors
