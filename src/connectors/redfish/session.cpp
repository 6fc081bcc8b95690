#include "connectors/redfish/session.hpp"

#include "base/crypto.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/wakeup.hpp"

namespace sublet::connectors::redfish {
namespace {

constexpr int kMostTries = 4, kMostTaskPolls = 300;
constexpr size_t kMostMembers = 512;

// Only the path is kept, so that a link can never lead a password to another host.
std::string own_path(std::string_view link) {
  if (const size_t scheme = link.find("://"); scheme != std::string_view::npos)
    link.remove_prefix(std::min(link.find('/', scheme + 3), link.size()));
  link = link.substr(0, link.find('#'));
  if (!net::is_own_path(link)) return "/";
  std::string path;
  for (const char c : link) path += c == ' ' ? "%20" : std::string(1, c);
  return path;
}

std::string header_of(const net::Response& response, const char* name) {
  const auto found = response.headers.find(name);
  return found == response.headers.end() ? "" : found->second;
}

std::string complaint_in(const net::Response& response) {
  const Resource error = Resource(response.body)["error"], more = error["@Message.ExtendedInfo"];
  std::string said = error["message"].text();
  for (const Resource& each :
       more["MessageId"] || more["Message"] ? std::vector{more} : more.items())
    said += fmt::format(" {} {}", each["MessageId"].text(), each["Message"].text());
  return text::printable(text::trim(said), 300);
}

std::unexpected<Error> refusal_of(const net::Response& response, std::string_view path) {
  return fail(ErrorKind::unavailable,
              response.status == 404  ? "bmc_missing"
              : response.status < 500 ? "bmc_refused"
                                      : "bmc_failed",
              "the BMC answered {} for {} {}", response.status, text::printable(path),
              complaint_in(response));
}

// A POST that failed in any other way may have been carried out.
bool is_passing(const net::Request& request, const net::Response& response) {
  if (response.status == 503 || (response.status >= 500 && request.method == "GET")) return true;
  return response.status >= 400 &&
         std::ranges::any_of(std::array{"SYS518", "InvalidOperationForSystemState",
                                        "UnableToModifyDuringSystemPOST"},
                             [&](const char* code) { return response.body.contains(code); });
}

}  // namespace

Session::Session(Access access, std::stop_token stop)
    : access_(std::move(access)),
      stop_(std::move(stop)),
      http_({.base_url = access_.url,
             .unverified = access_.unverified,
             .timeout = access_.timeout,
             .most_body_bytes = 8 * kMiB,
             .may_connect = [](const IpRange&) { return true; },  // So that no proxy is used.
             .pinned_key = access_.pin.value_or("")}) {}

Session::~Session() {
  if (!login_.empty())
    (void)http_.send({.method = "DELETE", .target = login_, .headers = {{"x-auth-token", token_}}});
}

Result<> Session::pause(int times) const {
  pause_for(stop_, access_.timeout * times / 20);
  return stop_.stop_requested() ? internal("it was called off") : Result<>();
}

Result<net::Response> Session::send_once(net::Request request) {
  request.headers.insert({{"accept", "application/json"}, {"odata-version", "4.0"}});
  if (!request.body.empty()) request.headers["content-type"] = "application/json";
  if (!token_.empty()) request.headers["x-auth-token"] = token_;
  if (uses_basic_)
    request.headers["authorization"] =
        "Basic " + crypto::to_base64(access_.user + ":" + access_.password);
  for (int tries = 1;; ++tries) {
    request.target = own_path(request.target);
    if (request.method != "GET" && access_.may_change) TRY(access_.may_change());
    net::Response response = TRY(http_.send(request, stop_));
    const bool has_moved = response.status / 100 == 3 && request.method == "GET";
    if (tries == kMostTries || !(has_moved || is_passing(request, response))) return response;
    if (has_moved) {
      request.target = header_of(response, "location");
    } else {
      TRY(pause(tries));
    }
  }
}

Result<Resource> Session::root() {
  if (root_) return root_;
  const net::Response response = TRY(send_once({.method = "GET", .target = "/redfish/v1"}));
  if (response.status != 200) return refusal_of(response, "/redfish/v1");
  if (!Resource(response.body)["Systems"])
    return incomplete("{} is not a Redfish service with systems", access_.url);
  return root_ = Resource(response.body);
}

Result<> Session::log_in() {
  token_.clear();
  login_.clear();
  const std::string sessions = TRY(root())["Links"]["Sessions"].link();
  net::Response response{.status = 404};
  if (!sessions.empty())
    response = TRY(
        send_once({.method = "POST",
                   .target = sessions,
                   .body = fmt::format(R"({{"UserName":{},"Password":{}}})",
                                       json::quote(access_.user), json::quote(access_.password))}));
  token_ = header_of(response, "x-auth-token");
  if (const std::string where = header_of(response, "location"); !token_.empty())
    login_ = own_path(where.empty() ? Resource(response.body).link() : where);
  if (response.status == 401 || response.status == 403) {
    rejection_ = {ErrorKind::unauthenticated, "bmc_password",
                  fmt::format("the BMC rejected the password of {}", access_.user)};
  } else if (response.body.contains("PasswordChangeRequired")) {
    rejection_ = {ErrorKind::unauthenticated, "bmc_password",
                  fmt::format("the BMC wants the password of {} changed first", access_.user)};
  }
  if (rejection_) return std::unexpected(*rejection_);
  if (!token_.empty()) return {};
  uses_basic_ = access_.may_use_basic && (response.status < 300 || response.status == 404 ||
                                          response.status == 405 || response.status == 501);
  return uses_basic_ ? Result<>() : refusal_of(response, "a login");
}

Result<net::Response> Session::send(const net::Request& request) {
  if (rejection_) return std::unexpected(*rejection_);
  const bool was_in = !token_.empty();
  if (!was_in && !uses_basic_) TRY(log_in());
  net::Response response = TRY(send_once(request));
  if (response.status == 401 && uses_basic_)
    rejection_ = {ErrorKind::unauthenticated, "bmc_password",
                  fmt::format("the BMC rejected the password of {}", access_.user)};
  if (rejection_) return std::unexpected(*rejection_);
  if (response.status != 401 || !was_in) return response;
  TRY(log_in());
  return send_once(request);
}

Result<Resource> Session::get(const std::string& path) {
  const net::Response response = TRY(send({.method = "GET", .target = path}));
  if (response.status != 200) return refusal_of(response, path);
  json::Cursor whole(response.body);
  while (whole.next()) {
  }
  if (!whole.was_sound()) return incomplete("what the BMC says of {} is not JSON", path);
  return Resource(response.body);
}

Result<Resource> Session::follow(const Resource& link) {
  if (link.link().empty()) return Resource();
  Result<Resource> found = get(link.link());
  return !found && found.error().code == "bmc_missing" ? Resource() : found;
}

Result<std::vector<Resource>> Session::members(const Resource& link) {
  std::vector<Resource> links = link.link().empty() ? link.items() : std::vector<Resource>(), all;
  Resource page = TRY(follow(link));
  for (size_t pages = 0; page && pages < kMostMembers; ++pages) {
    std::ranges::move(page["Members"].items(), std::back_inserter(links));
    const std::string next = page["Members@odata.nextLink"].text();
    page = next.empty() || links.size() >= kMostMembers ? Resource() : TRY(get(next));
  }
  links.resize(std::min(links.size(), kMostMembers));
  for (const Resource& each : links) {
    if (Resource member = TRY(follow(each))) all.push_back(std::move(member));
  }
  return all;
}

Result<> Session::await_task(Result<net::Response> response, std::string_view path) {
  TRY(response);
  const std::string task = response->status == 202 ? header_of(*response, "location") : "";
  for (int polls = 1; !task.empty(); ++polls) {
    TRY(pause());
    response = TRY(send({.method = "GET", .target = task}));
    const Resource said(response->body);
    const std::string state = (said["TaskState"] ? said["TaskState"] : said["JobState"]).text();
    if (state == "Exception" || state == "Killed" || state == "Cancelled" || state == "Failed")
      return fail(ErrorKind::unavailable, "bmc_refused", "the BMC's task for {} failed", path);
    // A new job may not be there yet. One that is scheduled waits for the next reset.
    const bool goes_on = (response->status == 404 && polls < kMostTries) || state == "Running" ||
                         state == "New" || state == "Starting" ||
                         (response->status == 202 && state.empty());
    if (!goes_on) break;
    if (polls == kMostTaskPolls)
      return fail(ErrorKind::unavailable, "bmc_failed", "the BMC's task for {} did not end", path);
  }
  return response->status / 100 == 2 ? Result<>() : refusal_of(*response, path);
}

Result<> Session::post(const std::string& path, const std::string& body) {
  return await_task(send({.method = "POST", .target = path, .body = body}), path);
}

Result<> Session::patch(const std::string& path, const std::string& body) {
  const net::Response before = TRY(send({.method = "GET", .target = path}));
  std::string tag = header_of(before, "etag");
  if (tag.empty()) tag = Resource(before.body)["@odata.etag"].text();
  std::vector<std::string> tags{"", "*"};
  if (tag.starts_with("W/")) tags.insert(tags.begin(), tag.substr(2));
  if (!tag.empty()) tags.insert(tags.begin(), tag);
  net::Response response;
  for (const std::string& each : tags) {
    net::Request request{.method = "PATCH", .target = path, .body = body};
    if (!each.empty()) request.headers["if-match"] = each;
    response = TRY(send(request));
    if (response.status != 412 && response.status != 428) break;
  }
  return await_task(std::move(response), path);
}

}  // namespace sublet::connectors::redfish
