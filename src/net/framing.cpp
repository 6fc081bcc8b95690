#include "net/framing.hpp"

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "net/incoming.hpp"

namespace sublet::net {

namespace http = boost::beast::http;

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

Refusal refusal_for(const Error& error, std::string_view request_id) {
  const int status = status_of(error.kind);
  if (status < 500) return {status, error.code, error.detail};
  log::error("a request failed", {{"error", error.detail}});
  return {status, error.code,
          fmt::format("the server {}; try again, and give the operator the id {} if it goes on",
                      status == 503 ? "cannot use its database" : "failed", request_id)};
}

Refusal body_too_large(size_t most_bytes) {
  return {413, "body_too_large", fmt::format("the body is over {} bytes", most_bytes)};
}

struct RequestReader::State {
  std::optional<Refusal> consume(std::string_view& bytes) {
    if (!incoming.has_head()) {
      if (auto refusal = incoming.read_head(bytes); refusal || !incoming.has_head()) return refusal;
      request = incoming.request();
      left_body = leaves_body && leaves_body(request);
      wants_continue = !left_body && text::lower(request.header("expect")) == "100-continue";
    }
    if (left_body) return std::nullopt;
    if (auto refusal = incoming.read_body(bytes, request.body)) return refusal;
    if (incoming.least_length() > kMostBodyBytes) return body_too_large(kMostBodyBytes);
    return std::nullopt;
  }

  Incoming incoming{Incoming::Kind::request};
  Request request;
  bool wants_continue = false;
  std::function<bool(const Request&)> leaves_body;
  bool left_body = false;
};

RequestReader::RequestReader(std::function<bool(const Request&)> leaves_body)
    : state_(std::make_unique<State>()) {
  state_->leaves_body = std::move(leaves_body);
}

RequestReader::~RequestReader() = default;

std::optional<Refusal> RequestReader::consume(std::string& bytes) {
  std::string_view left = bytes;
  if (auto refusal = state_->consume(left)) return refusal;
  bytes.erase(0, bytes.size() - left.size());
  return std::nullopt;
}

bool RequestReader::is_done() const { return state_->left_body || state_->incoming.is_done(); }
bool RequestReader::take_continue() { return std::exchange(state_->wants_continue, false); }
bool RequestReader::keeps_alive() const {
  return !state_->left_body && state_->incoming.keeps_alive();
}

Request RequestReader::take() { return std::move(state_->request); }

std::string serialise(const Response& response, bool keep_alive, bool with_body) {
  std::string bytes = fmt::format("HTTP/1.1 {} {}\r\ncontent-length: {}\r\nconnection: {}\r\n",
                                  response.status, reason_phrase(response.status),
                                  response.body.size(), keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) {
    bytes += fmt::format("{}: {}\r\n", name, text::printable(value, kMostHeaderBytes));
  }
  for (const auto& [name, rest] : response.cookies)
    bytes += fmt::format("set-cookie: {}={}\r\n", name, text::printable(rest, kMostHeaderBytes));
  bytes += "\r\n";
  if (with_body) bytes += response.body;
  return bytes;
}

std::string serialise_head(const Request& request) {
  std::string bytes = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
  for (const auto& [name, value] : request.headers) bytes += fmt::format("{}: {}\r\n", name, value);
  return bytes + "\r\n";
}

std::optional<std::string> ResponseFilter::pass(std::string& bytes) {
  std::string passed;
  while (!answered_) {
    const size_t end = bytes.find("\r\n\r\n");
    if ((end == std::string::npos ? bytes.size() : end + 4) > 4 * kMostHeaderBytes)
      return std::nullopt;
    if (end == std::string::npos) return passed;
    const std::optional<std::string> head = pass_head(std::string_view(bytes).substr(0, end + 4));
    if (!head) return std::nullopt;
    passed += *head;
    bytes.erase(0, end + 4);
  }
  passed += bytes;
  bytes.clear();
  return passed;
}

std::optional<std::string> ResponseFilter::pass_head(std::string_view head) {
  http::response_parser<http::empty_body> parser;
  parser.header_limit(4 * kMostHeaderBytes);
  parser.skip(true);
  boost::beast::error_code error;
  parser.put(boost::asio::buffer(head), error);
  const auto status = static_cast<int>(parser.get().result_int());
  if (error || !parser.is_header_done() || status < 100 || (status == 101 && !may_upgrade_))
    return std::nullopt;
  answered_ = status == 101 || status >= 200;
  std::string passed = fmt::format("HTTP/1.1 {} {}\r\n", status, reason_phrase(status));
  if (!answered_) return status == 100 ? passed + "\r\n" : "";
  for (const auto& field : parser.get()) {
    const std::string name = text::lower(field.name_string());
    const std::string_view value = field.value();
    if (name != "connection" && name != "keep-alive" && keeps_(name, value))
      passed += fmt::format("{}: {}\r\n", name, value);
  }
  return passed + fmt::format("connection: {}\r\n\r\n", status == 101 ? "Upgrade" : "close");
}

}  // namespace sublet::net
