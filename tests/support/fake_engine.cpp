#include "support/fake_engine.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/json_view.hpp"
#include "net/framing.hpp"

namespace sublet {
namespace {

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// The time limit only keeps a broken test from hanging.
host::Descriptor tuned(int socket) {
  const int on = 1;
  const timeval patience{.tv_sec = 90};
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return host::Descriptor(socket);
}

std::string usage_of(const Talk& talk, int64_t output) {
  const int64_t input = talk.number("x_input", 10);
  return fmt::format(
      R"("usage":{{"prompt_tokens":{},"completion_tokens":{},"total_tokens":{},"prompt_tokens_details":{{"cached_tokens":{}}}}})",
      input, output, input + output, talk.number("x_cached", 0));
}

}  // namespace

Line Line::to(int port) {
  host::Descriptor socket = tuned(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = loopback(port);
  require(connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
          "a connection");
  return Line(std::move(socket));
}

bool Line::send(std::string_view bytes) const {
  return ::send(socket_.get(), bytes.begin(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool Line::read_more() {
  std::array<char, 16384> buffer;
  const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (size > 0) heard.append(buffer.data(), size);
  return size > 0;
}

void Line::read_until(std::string_view wanted) {
  while (!heard.contains(wanted)) {
    if (!read_more()) throw std::runtime_error(fmt::format("never heard {} in: {}", wanted, heard));
  }
}

std::string Line::read_to_end() {
  while (read_more()) {
  }
  return heard;
}

void Line::hang_up() const { shutdown(socket_.get(), SHUT_RDWR); }

std::string Talk::member(std::string_view key) const {
  return std::string(json::member_of(request.body, key));
}

int64_t Talk::number(std::string_view key, int64_t usual) const {
  return json::as_integer(member(key)).value_or(usual);
}

void Talk::answer(int status, std::string_view body) const {
  line.send(net::serialise({.status = status, .body = std::string(body)}, true));
}

void Talk::begin_stream() const {
  line.send(
      "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n");
}

bool Talk::send_chunk(std::string_view bytes) const {
  return line.send(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

bool Talk::send_token(std::string_view text, int64_t output_so_far) const {
  return send_chunk(fmt::format(
      R"(data: {{"model":"inner","choices":[{{"index":0,"delta":{{"content":"{}"}}}}],{}}})"
      "\n\n",
      text, usage_of(*this, output_so_far)));
}

void Talk::await_hang_up() const { line.read_to_end(); }

void Talk::answer_as_usual() const {
  const int64_t output = number("max_tokens", 0);
  if (member("stream") != "true") {
    const std::string echo = member("x_echo");
    return answer(
        200, fmt::format(R"({{"model":"inner","choices":[{{"message":{{"content":{}}}}}],{}}})",
                         echo.empty() ? "\"hello\"" : echo, usage_of(*this, output)));
  }
  begin_stream();
  for (int64_t sent = 1; sent <= std::min<int64_t>(output, 3); ++sent) send_token("hi ", sent);
  send_chunk(
      fmt::format("data: {{\"choices\":[],{}}}\n\ndata: [DONE]\n\n", usage_of(*this, output)));
  send_chunk("");
}

FakeEngine::FakeEngine(Script script)
    : script_(std::move(script)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  require(bind(listener_.get(), plain, size) == 0 && listen(listener_.get(), 1024) == 0 &&
              getsockname(listener_.get(), plain, &size) == 0,
          "a port");
  port_ = ntohs(address.sin_port);
  acceptor_ = std::jthread([this] {
    for (int socket = 0; (socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;)
      threads_.emplace_back([this, &line = lines_.emplace_back(tuned(socket))] { serve(line); });
  });
}

void FakeEngine::serve(Line& line) {
  for (;;) {
    net::RequestReader reader;
    while (!reader.consume(line.heard) && !reader.is_done()) {
      if (!line.read_more()) return line.hang_up();
    }
    Talk talk{line, reader.take()};
    if (talk.request.method != "POST") {
      talk.answer(200, "{}");
      continue;
    }
    {
      const std::scoped_lock lock(mutex_);
      ++count_;
      last_ = talk.request;
    }
    script_(talk);
  }
}

int64_t FakeEngine::count() const {
  const std::scoped_lock lock(mutex_);
  return count_;
}

net::Request FakeEngine::last() const {
  const std::scoped_lock lock(mutex_);
  return last_;
}

void FakeEngine::stop() {
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_ = {};
  for (const Line& line : lines_) line.hang_up();
  threads_.clear();
}

}  // namespace sublet
