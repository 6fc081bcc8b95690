// Parses HTTP/1.1 messages, one after another, into storage that is used again for each.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "net/framing.hpp"

namespace sublet::net {

class Incoming {
 public:
  enum class Kind { request, response };
  struct Field {
    std::string_view name;  // In lower case.
    std::string_view value;
  };

  explicit Incoming(Kind kind);
  Incoming(const Incoming&) = delete;
  Incoming& operator=(const Incoming&) = delete;
  ~Incoming();

  void begin_next();
  // Each takes what it can from the front of `bytes`. Trailers are dropped.
  std::optional<Refusal> read_head(std::string_view& bytes);
  std::optional<Refusal> read_body(std::string_view& bytes, std::string& body);
  // For a connection that has closed, which is how some responses end.
  void read_end();

  bool has_head() const;
  bool is_done() const;
  bool keeps_alive() const;
  bool takes_chunks() const;  // Whether its sender speaks HTTP/1.1.
  // Of the body, as far as its sender has said so far.
  uint64_t least_length() const;

  int status() const;
  std::string_view method() const;
  std::string_view target() const;
  std::span<const Field> fields() const;
  // The first of that name, or empty.
  std::string_view header(std::string_view name) const;
  // With no body.
  Request request() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sublet::net
