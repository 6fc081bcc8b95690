// HTTP messages as the rest of the program sees them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"

namespace sublet::net {

// Names are in lower case, and repeated headers are joined with commas.
using Headers = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string_view header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  }

  std::string id;
  std::string method;
  std::string target;
  Headers headers;
  std::string body;
  std::string peer_address;
  std::string client_name;  // The common name of a verified client certificate, if any.
  int repeats = 0;          // How often the handler has already asked to wait.
  bool may_wait = true;
};

// Asks for the handler to be called again when the topic is signalled or the time is up. The
// request holds no thread meanwhile.
struct Wait {
  std::string topic;
  Duration most;
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  std::optional<Wait> wait;
};

struct Target {
  std::vector<std::string> path;  // Between the slashes, so the first is empty.
  std::map<std::string, std::string> query;
};

// Splits "/path?a=b" and undoes percent-encoding. The result is valid UTF-8 with no NUL.
Result<Target> parse_target(std::string_view target);
std::string percent_encode(std::string_view text);
std::string_view reason_phrase(int status);

}  // namespace sublet::net
