#include "net/framing.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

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
  if (error == http::error::body_limit) {
    return {413, "body_too_large", fmt::format("the body is over {} bytes", kMostBodyBytes)};
  }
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
    wants_continue = text::lower(request.header("expect")) == "100-continue";
    return std::nullopt;
  }

  http::request_parser<http::string_body> parser;
  Request request;
  size_t header_bytes = 0;
  bool wants_continue = false;
};

RequestReader::RequestReader() : state_(std::make_unique<State>()) {
  state_->parser.header_limit(kMostHeaderBytes);
  state_->parser.body_limit(kMostBodyBytes);
}

RequestReader::~RequestReader() = default;

std::optional<Refusal> RequestReader::consume(std::string& bytes) {
  auto& parser = state_->parser;
  std::string_view left = bytes;
  while (!left.empty() && !parser.is_done()) {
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

bool RequestReader::is_done() const { return state_->parser.is_done(); }
bool RequestReader::take_continue() { return std::exchange(state_->wants_continue, false); }
bool RequestReader::keeps_alive() const { return state_->parser.keep_alive(); }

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
  bytes += "\r\n";
  if (with_body) bytes += response.body;
  return bytes;
}

}  // namespace sublet::net
