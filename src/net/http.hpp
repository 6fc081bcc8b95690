// HTTP messages as the rest of the program sees them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include "base/addresses.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace sublet::net {

// Names are in lower case, and repeated headers are joined with commas.
using Headers = std::map<std::string, std::string, std::less<>>;

// What a verified client certificate says.
struct ClientIdentity {
  std::string name;        // Its common name.
  std::string key_digest;  // As `requested_key_digest` gives it.
};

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
  ClientIdentity client;
  int repeats = 0;  // How often the handler has already asked to wait.
  bool may_wait = true;
};

// Asks for the handler to be called again when the topic is signalled or the time is up. The
// request holds no thread meanwhile.
struct Wait {
  std::string topic;
  Duration most;
};

// How long each end of a tunnel waits for the other.
constexpr Duration kMeetingTime = 15s;

// Asks for the connection to be joined to the other one that gives the same id.
struct Tunnel {
  enum class End {
    far,        // An agent's: plain bytes, after a 101.
    websocket,  // Each message goes on as `t` or `b`, seven digits of length, and its bytes.
    proxy,      // One request and its response, of any size, or whatever they upgrade to.
    plain,      // Bytes as they come, until either side closes.
    upgraded,   // The same, after a 101.
    onward,     // A far end whose client is at a peer. `forwarded` is sent there, and all is passed
                // on.
  };

  End end = End::far;
  std::string id;
  std::string if_unanswered;  // A whole response.
  std::function<bool()> is_still_allowed;
  Duration check_every = 15s;
  // For a proxy: the head to send, and which headers of the response to pass back.
  Request forwarded;
  std::function<bool(std::string_view name, std::string_view value)> keeps_header;
  // For an onward end: where the peer is, and the name in its certificate.
  Endpoint peer;
  std::string peer_name;
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
  std::optional<Wait> wait;
  Headers cookies;  // From each name to the rest of its Set-Cookie line.
  std::optional<Tunnel> tunnel;
};

using Form = std::map<std::string, std::string>;

struct Target {
  std::vector<std::string> path;  // Between the slashes, so the first is empty.
  Form query;
};

// Splits "/path?a=b" and undoes percent-encoding. The result is valid UTF-8 with no NUL.
Result<Target> parse_target(std::string_view target);
// Whether a redirect to it stays on the same origin: "/a?b", but not "//host".
bool is_own_path(std::string_view path);
std::string percent_encode(std::string_view text);
// "a=b&c=d", for a query or a form's body.
std::string encode(const Form& form);
std::string_view reason_phrase(int status);

}  // namespace sublet::net
