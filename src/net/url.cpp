#include "net/url.hpp"

#include <curl/curl.h>
#include <memory>
#include "base/text.hpp"

namespace sublet::net {

Result<Url> Url::parse(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), &curl_url_cleanup);
  if (text.size() > 2000 || text::printable(text, 2000) != text ||
      curl_url_set(url.get(), CURLUPART_URL, std::string(text).c_str(), 0) != CURLUE_OK) {
    return invalid("\"{}\" is not a whole URL, with its scheme and host", text::printable(text));
  }
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owned(value, &curl_free);
    return std::string(value == nullptr ? "" : value);
  };
  std::string host = text::lower(part(CURLUPART_HOST));
  // libcurl has undone one layer of escapes, and would undo another in `origin()`.
  if (host.contains('%')) return invalid("\"{}\" is not a host name", text::printable(host));
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return Url{
      part(CURLUPART_SCHEME), host,
      static_cast<int>(text::to_integer(part(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT)).value_or(0)),
      part(CURLUPART_PATH)};
}

Result<Url> Url::parse_http(std::string_view text) {
  Url url = TRY(parse(text));
  if (url.scheme == "http" || url.scheme == "https") return url;
  return invalid("the URL must start with https:// or http://");
}

std::string Url::origin() const {
  return fmt::format("{}://{}{}", scheme, host.contains(':') ? "[" + host + "]" : host,
                     port == 0 ? "" : fmt::format(":{}", port));
}

}  // namespace sublet::net
