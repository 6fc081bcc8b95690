// The parts of an absolute URL, read as libcurl will read them.
#pragma once

#include "base/result.hpp"

namespace sublet::net {

struct Url {
  static Result<Url> parse(std::string_view text);
  // Refuses any scheme but http and https.
  static Result<Url> parse_http(std::string_view text);

  // As a browser writes it: "https://example.com:8470", with no port if it is the usual one.
  std::string origin() const;

  std::string scheme;
  std::string host;  // In lower case, and without an IPv6 address's brackets.
  int port = 0;      // 0 for the scheme's usual one.
  std::string path;
};

}  // namespace sublet::net
