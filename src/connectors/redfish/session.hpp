// A login to a BMC, and requests that put up with what BMCs do. One thread at a time may use it.
//
// Errors have the codes `bmc_password`, after which nothing more is sent, `bmc_incomplete`,
// `bmc_missing`, `bmc_refused`, and `bmc_failed` or those of the HTTP client.
#pragma once

#include "connectors/redfish/resource.hpp"
#include "net/http_client.hpp"

namespace sublet::connectors::redfish {

struct Access {
  std::string url;
  std::string user;
  std::string password;
  std::optional<std::string> pin;
  bool unverified = false;
  Duration timeout = 20s;                // Of one request. Every other wait is in proportion.
  bool may_use_basic = false;            // If the BMC has no sessions.
  std::function<Result<>()> may_change;  // If set, it is asked just before each change.
};

class Session {
 public:
  explicit Session(Access access, std::stop_token stop = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // Logs out, since a BMC allows few logins at once.
  ~Session();

  Result<Resource> root();
  Result<Resource> get(const std::string& path);
  // What a link leads to. Empty if there is no link, or nothing there.
  Result<Resource> follow(const Resource& link);
  // The same for each member of a collection, or each link of a list.
  Result<std::vector<Resource>> members(const Resource& link);
  // Each waits for any task that it starts.
  Result<> post(const std::string& path, const std::string& body);
  Result<> patch(const std::string& path, const std::string& body);

  // Waits a twentieth of the timeout, that many times. Fails once it is called off.
  Result<> pause(int times = 1) const;
  const Access& access() const { return access_; }
  bool uses_basic() const { return uses_basic_; }

 private:
  Result<> log_in();
  Result<net::Response> send_once(net::Request request);
  Result<net::Response> send(const net::Request& request);
  Result<> await_task(Result<net::Response> response, std::string_view path);

  Access access_;
  std::stop_token stop_;
  net::HttpClient http_;
  Resource root_;
  std::string token_, login_;
  bool uses_basic_ = false;
  std::optional<Error> rejection_;
};

template <class... Args>
std::unexpected<Error> incomplete(fmt::format_string<Args...> detail, Args&&... args) {
  return fail(ErrorKind::unavailable, "bmc_incomplete", detail, std::forward<Args>(args)...);
}

}  // namespace sublet::connectors::redfish
