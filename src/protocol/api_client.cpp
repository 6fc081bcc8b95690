#include "protocol/api_client.hpp"

#include "base/text.hpp"
#include "base/wakeup.hpp"
#include "protocol/openai.hpp"

namespace sublet::protocol {
namespace {

ErrorKind kind_of(int status) {
  if (status == 401) return ErrorKind::unauthenticated;
  if (status == 404) return ErrorKind::not_found;
  if (status == 429 || status > 501) return ErrorKind::unavailable;
  // Never `invalid`: the command line keeps that for mistakes that it finds itself.
  return status < 500 ? ErrorKind::conflict : ErrorKind::internal;
}

Result<std::string> body_of(Result<net::Response> response) {
  TRY(response);
  if (response->status / 100 == 2) return std::move(response->body);
  const auto problem = json::parse<Problem>(response->body);
  if (problem) {
    std::vector<std::string> lines;
    for (const std::string_view line : text::split(problem->detail, '\n'))
      lines.push_back(text::printable(line, 2000));
    return fail(kind_of(response->status), problem->code, "{}", text::join(lines, "\n"));
  }
  if (const auto theirs = json::parse<OpenAiProblem>(response->body))
    return fail(kind_of(response->status), theirs->error.code.value_or(theirs->error.type), "{}",
                text::printable(theirs->error.message, 2000));
  return fail(kind_of(response->status), "unexpected_reply",
              "the server answered with status {}; check that the URL leads to Sublet",
              response->status);
}

}  // namespace

Result<std::string> ApiClient::fetch(std::string_view method, std::string target, std::string body,
                                     const std::stop_token& stop) {
  return fetch(
      {.method = std::string(method), .target = std::move(target), .body = std::move(body)}, stop);
}

Result<std::string> ApiClient::fetch(net::Request request, const std::stop_token& stop) {
  if (!key_.empty()) request.headers["authorization"] = "Bearer " + key_;
  if (!request.body.empty()) request.headers.try_emplace("content-type", "application/json");
  if (request.method == "POST" && attempts_ > 1)
    request.headers["idempotency-key"] = SystemRandom().token(32);
  for (int attempt = 1;; ++attempt) {
    Result<std::string> reply = body_of(http_.send(request, stop));
    if (reply || reply.error().kind != ErrorKind::unavailable ||
        reply.error().code == "untrusted_server" || attempt == attempts_) {
      return reply;
    }
    pause_for(stop, 1s);
  }
}

}  // namespace sublet::protocol
