#include "api/problems.hpp"

#include "api/lambda/dialect.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "protocol/envelope.hpp"
#include "protocol/openai.hpp"

namespace sublet::api {
net::Response problem(const net::Request& request, const net::Refusal& refusal) {
  net::Response response{.status = refusal.status,
                         .headers = {{"content-type", "application/problem+json"}},
                         .body = json::print(protocol::Problem{
                             .title = std::string(net::reason_phrase(refusal.status)),
                             .status = refusal.status,
                             .code = refusal.code,
                             .detail = refusal.detail,
                             .request_id = request.id})};
  if (request.target.starts_with(protocol::kOpenAiRoot)) {
    response.headers["content-type"] = "application/json";
    response.body =
        json::print(protocol::openai_problem(refusal.status, refusal.code, refusal.detail));
  }
  if (request.target.starts_with(protocol::lambda::kRoot))
    response = lambda::error_for(request, refusal);
  if (refusal.status == 401) response.headers["www-authenticate"] = "Bearer";
  if (refusal.status == 429 || refusal.status == 503) response.headers["retry-after"] = "1";
  return response;
}

net::Response problem(const net::Request& request, const Error& error) {
  return problem(request, net::refusal_for(error, request.id));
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
