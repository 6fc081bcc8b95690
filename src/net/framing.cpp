#include "net/framing.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <boost/beast/http/empty_body.hpp>
#include "base/text.hpp"

namespace sublet::net {
namespace {

namespace http = boost::beast::http;

Refusal malformed(std::string_view why) {
  return {400, "malformed_request", fmt::format("this is not a valid HTTP/1.1 request: {}", why)};
}

Refusal too_many_header_bytes() {
  return {431, "headers_too_large",
          fmt::format("the request line and headers are over {} bytes", kMostHeaderBytes)};
}

Refusal refusal_for(const boost::beast::error_code& error) {
  if (error == http::error::header_limit) return too_many_header_bytes();
  if (error == http::error::body_limit)
    return {413, "body_too_large", fmt::format("the body is over {} bytes", kMostBodyBytes)};
  return malformed(error.message());
}

}  // namespace

struct RequestReader::State {
  // Copies the headers as soon as they end, because Beast later mixes trailers in with them.
  std::optional<Refusal> finish_header() {
    const auto& message = parser.get();
    request.method = std::string_view(message.method_string());
    request.target = std::string_view(message.target());
    for (const auto& field : message) {
      std::string& value = request.headers[text::lower(field.name_string())];
      value += fmt::format("{}{}", value.empty() ? "" : ", ", std::string_view(field.value()));
    }
    // Beast lets these through, and a proxy in front may frame them differently.
    if (request.headers.contains("transfer-encoding") &&
        (message.version() < 11 || text::lower(request.header("transfer-encoding")) != "chunked")) {
      return malformed("the only transfer encoding is chunked, in HTTP/1.1");
    }
    left_body = leaves_body && leaves_body(request);
    if (left_body) return std::nullopt;
    if (parser.content_length().value_or(0) > kMostBodyBytes)
      return refusal_for(http::error::body_limit);
    parser.body_limit(kMostBodyBytes);
    wants_continue = text::lower(request.header("expect")) == "100-continue";
    return std::nullopt;
  }

  http::request_parser<http::string_body> parser;
  Request request;
  size_t header_bytes = 0;
  bool wants_continue = false;
  std::function<bool(const Request&)> leaves_body;
  bool left_body = false;
};

RequestReader::RequestReader(std::function<bool(const Request&)> leaves_body)
    : state_(std::make_unique<State>()) {
  state_->parser.header_limit(kMostHeaderBytes);
  state_->parser.body_limit(UINT64_MAX);
  state_->leaves_body = std::move(leaves_body);
}

RequestReader::~RequestReader() = default;

std::optional<Refusal> RequestReader::consume(std::string& bytes) {
  auto& parser = state_->parser;
  std::string_view left = bytes;
  while (!left.empty() && !is_done()) {
    const bool in_header = !parser.is_header_done();
    boost::beast::error_code error;
    const size_t used = parser.put(boost::asio::buffer(left), error);
    left.remove_prefix(used);
    if (in_header) state_->header_bytes += used;
    if (state_->header_bytes > kMostHeaderBytes) return too_many_header_bytes();
    if (error == http::error::need_more) {
      // Beast sets no limit on a chunk's extensions or on trailers.
      if (left.size() > kMostHeaderBytes) return too_many_header_bytes();
      break;
    }
    if (error) return refusal_for(error);
    if (in_header && parser.is_header_done()) {
      if (auto refusal = state_->finish_header()) return refusal;
    }
  }
  bytes.erase(0, bytes.size() - left.size());
  return std::nullopt;
}

bool RequestReader::is_done() const { return state_->left_body || state_->parser.is_done(); }
bool RequestReader::take_continue() { return std::exchange(state_->wants_continue, false); }
bool RequestReader::keeps_alive() const {
  return !state_->left_body && state_->parser.keep_alive();
}

Request RequestReader::take() {
  state_->request.body = std::move(state_->parser.get().body());
  return std::move(state_->request);
}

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
    if (end == std::string::npos)
      return bytes.size() > 4 * kMostHeaderBytes ? std::nullopt : std::optional(passed);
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
