// Turns bytes into HTTP/1.1 requests, and responses into bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/http.hpp"

namespace sublet::net {

constexpr size_t kMostHeaderBytes = size_t{16} * 1024;
constexpr size_t kMostBodyBytes = size_t{1024} * 1024;

// Why a request was turned away before any handler saw it.
struct Refusal {
  int status;
  std::string code;
  std::string detail;
};

// What went wrong inside the server goes to its log, and not to the caller.
Refusal refusal_for(const Error& error, std::string_view request_id);
Refusal body_too_large(size_t most_bytes);

// Reads one request.
class RequestReader {
 public:
  // If `leaves_body` is true of the head, the request is done there, and its body stays in `bytes`.
  explicit RequestReader(std::function<bool(const Request&)> leaves_body = {});
  RequestReader(const RequestReader&) = delete;
  RequestReader& operator=(const RequestReader&) = delete;
  ~RequestReader();

  // Takes what it can from the front of `bytes`.
  std::optional<Refusal> consume(std::string& bytes);
  bool is_done() const;
  // True once, when the client has asked whether to send its body.
  bool take_continue();
  bool keeps_alive() const;  // Never if a body was left.
  Request take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string serialise(const Response& response, bool keep_alive, bool with_body = true);

std::string serialise_head(const Request& request);

// Passes on a response from a program that is not trusted. Whatever that says, the connection is
// not kept, since a proxy in front might send it somebody else's request next.
class ResponseFilter {
 public:
  using Keeps = std::function<bool(std::string_view name, std::string_view value)>;

  ResponseFilter(bool may_upgrade, Keeps keeps)
      : may_upgrade_(may_upgrade), keeps_(std::move(keeps)) {}

  // Takes what it can from the front of `bytes`, and returns what to send. Empty if it is not HTTP.
  std::optional<std::string> pass(std::string& bytes);
  bool has_answered() const { return answered_; }

 private:
  std::optional<std::string> pass_head(std::string_view head);

  bool may_upgrade_;
  Keeps keeps_;
  bool answered_ = false;
};

}  // namespace sublet::net
