// A stand-in for an inference engine, on loopback, whose every byte a test can choose.
#pragma once

#include <list>
#include <mutex>

#include "host/descriptor.hpp"
#include "net/http.hpp"
#include "support/results.hpp"

namespace sublet {

// A blocking TCP connection on loopback.
class Line {
 public:
  explicit Line(host::Descriptor socket) : socket_(std::move(socket)) {}
  static Line to(int port);

  bool send(std::string_view bytes) const;
  // Appends to `heard`. False once the peer has closed.
  bool read_more();
  void read_until(std::string_view wanted);
  std::string read_to_end();
  void hang_up() const;

  std::string heard;

 private:
  host::Descriptor socket_;
};

// One request to the engine.
struct Talk {
  std::string member(std::string_view key) const;
  int64_t number(std::string_view key, int64_t usual) const;

  void answer(int status, std::string_view body) const;
  void begin_stream() const;
  bool send_chunk(std::string_view bytes) const;
  // A chat chunk with that text, and running counts as vLLM gives them.
  bool send_token(std::string_view text, int64_t output_so_far) const;
  void await_hang_up() const;
  // It reports `x_input` (10) and `x_cached` (0) from the request, writes up to its limit, and
  // gives back `x_echo`.
  void answer_as_usual() const;

  Line& line;
  net::Request request;
};

class FakeEngine {
 public:
  using Script = std::function<void(Talk&)>;

  explicit FakeEngine(Script script = &Talk::answer_as_usual);
  FakeEngine(const FakeEngine&) = delete;
  FakeEngine& operator=(const FakeEngine&) = delete;
  ~FakeEngine() { stop(); }

  std::string url() const { return fmt::format("http://127.0.0.1:{}/v1", port_); }
  // POSTs only. Health checks are answered without the script.
  int64_t count() const;
  net::Request last() const;
  void stop();

 private:
  void serve(Line& line);

  Script script_;
  host::Descriptor listener_;
  int port_ = 0;
  mutable std::mutex mutex_;
  int64_t count_ = 0;
  net::Request last_;
  std::list<Line> lines_;
  std::vector<std::jthread> threads_;
  std::jthread acceptor_;
};

}  // namespace sublet
