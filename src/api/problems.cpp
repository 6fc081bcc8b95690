#include "api/problems.hpp"

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "protocol/envelope.hpp"

namespace sublet::api {
namespace {

int status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid:
      return 400;
    case ErrorKind::unauthenticated:
      return 401;
    case ErrorKind::unpaid:
      return 402;
    case ErrorKind::forbidden:
      return 403;
    case ErrorKind::not_found:
      return 404;
    case ErrorKind::conflict:
    case ErrorKind::contention:
      return 409;
    case ErrorKind::rate_limited:
      return 429;
    case ErrorKind::unavailable:
      return 503;
    case ErrorKind::internal:
      break;
  }
  return 500;
}

}  // namespace

net::Response problem(const net::Request& request, const net::Refusal& refusal) {
  net::Response response{.status = refusal.status,
                         .headers = {{"content-type", "application/problem+json"}},
                         .body = json::print(protocol::Problem{
                             .title = std::string(net::reason_phrase(refusal.status)),
                             .status = refusal.status,
                             .code = refusal.code,
                             .detail = refusal.detail,
                             .request_id = request.id})};
  if (refusal.status == 401) response.headers["www-authenticate"] = "Bearer";
  if (refusal.status == 429 || refusal.status == 503) response.headers["retry-after"] = "1";
  return response;
}

net::Response problem(const net::Request& request, const Error& error) {
  const int status = status_of(error.kind);
  if (status < 500) return problem(request, net::Refusal{status, error.code, error.detail});
  log::error("a request failed", {{"error", error.detail}});
  return problem(
      request,
      net::Refusal{status, error.code,
                   fmt::format("the server {}; try again, and give the operator the id {} "
                               "if it goes on",
                               status == 503 ? "cannot use its database" : "failed", request.id)});
}

net::Response problem(const net::Request& request, const Error& error,
                      const protocol::Shortage& shortage) {
  std::vector<std::string> remedies;
  remedies.reserve(shortage.alternatives.size() + 1);
  for (const protocol::Alternative& each : shortage.alternatives) remedies.push_back(each.summary);
  if (shortage.can_wait) remedies.emplace_back("queue for it with --wait (`wait` in the API)");
  net::Response response = problem(request, error);
  auto body = json::parse<protocol::Problem>(response.body).value();
  if (!remedies.empty()) body.detail += ". You could " + text::join(remedies, "; or ");
  body.shortage = shortage;
  response.body = json::print(body);
  return response;
}

}  // namespace sublet::api
