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

// Reads one request.
class RequestReader {
 public:
  RequestReader();
  RequestReader(const RequestReader&) = delete;
  RequestReader& operator=(const RequestReader&) = delete;
  ~RequestReader();

  // Takes what it can from the front of `bytes`.
  std::optional<Refusal> consume(std::string& bytes);
  bool is_done() const;
  // True once, when the client has asked whether to send its body.
  bool take_continue();
  bool keeps_alive() const;
  Request take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string serialise(const Response& response, bool keep_alive, bool with_body = true);

}  // namespace sublet::net
