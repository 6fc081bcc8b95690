#include "net/stream.hpp"

#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>

#include <algorithm>

#include <poll.h>
#include "base/text.hpp"
#include "net/tls.hpp"

namespace sublet::net {

using ErrorCode = boost::system::error_code;

Result<Acceptor> open_acceptor(asio::io_context& io, const Endpoint& address) {
  ErrorCode error;
  const auto host =
      asio::ip::make_address(address.host == "localhost" ? "127.0.0.1" : address.host, error);
  if (error) return invalid("cannot listen on {}: give an IP address, such as 0.0.0.0", address);
  try {
    return Acceptor(io, {host, static_cast<uint16_t>(address.port)});
  } catch (const boost::system::system_error& failure) {
    return fail(ErrorKind::unavailable, "cannot_listen", "cannot listen on {}: {}", address,
                failure.code().message());
  }
}

Task<std::optional<Socket>> next_connection(asio::io_context& io, Acceptor& acceptor) {
  while (acceptor.is_open()) {
    Socket socket(io);
    const auto [error] = co_await acceptor.async_accept(socket, kAwait);
    if (!error) co_return socket;
    // Most likely out of descriptors.
    if (acceptor.is_open()) co_await sleep_for(io, 50ms);
  }
  co_return std::nullopt;
}

Task<> sleep_for(asio::io_context& io, Duration span) {
  Timer timer(io, span);
  co_await timer.async_wait(kAwait);
}

struct Stream::State {
  explicit State(Socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}

  void close() {
    ErrorCode ignored;
    (void)socket.close(ignored);
  }

  Socket socket;
  Timer deadline;
  std::optional<asio::ssl::stream<Socket&>> tls;
  std::string proxied_address;
  ClientIdentity client;
};

Stream::Stream(Socket socket) : state_(std::make_shared<State>(std::move(socket))) {
  ErrorCode ignored;
  (void)state_->socket.set_option(asio::ip::tcp::no_delay(true), ignored);
}

Stream::~Stream() = default;

void Stream::expire_after(Duration span) {
  state_->deadline.expires_after(span);
  state_->deadline.async_wait([weak = std::weak_ptr(state_)](ErrorCode) {
    const auto state = weak.lock();
    if (state && state->deadline.expiry() <= Timer::clock_type::now()) state->close();
  });
}

void Stream::never_expire() { state_->deadline.expires_at(Timer::time_point::max()); }

std::unique_ptr<Stream> Stream::share() const {
  return std::unique_ptr<Stream>(new Stream(state_));
}

Task<std::string> Stream::connect(asio::ip::tcp::endpoint place) {
  auto [error] = co_await state_->socket.async_connect(place, kAwait);
  if (!error) (void)state_->socket.set_option(asio::ip::tcp::no_delay(true), error);
  co_return !error ? "" : error == asio::error::operation_aborted ? "no answer" : error.message();
}

Task<bool> Stream::handshake(ssl_st* tls, bool as_client) {
  if (tls == nullptr) co_return false;
  state_->tls.emplace(state_->socket, tls);
  const auto [error] = co_await state_->tls->async_handshake(
      as_client ? asio::ssl::stream_base::client : asio::ssl::stream_base::server, kAwait);
  if (!error && !as_client) state_->client = client_identity(state_->tls->native_handle());
  co_return !error;
}

Task<bool> Stream::read_more(std::string& bytes) {
  const size_t had = bytes.size();
  bytes.resize(had + std::clamp<size_t>(bytes.capacity() - had, 4096, 65536));
  const auto room = asio::buffer(bytes) + had;
  const auto [error, size] = state_->tls ? co_await state_->tls->async_read_some(room, kAwait)
                                         : co_await state_->socket.async_read_some(room, kAwait);
  bytes.resize(had + size);
  co_return !error;
}

Task<bool> Stream::write(std::string bytes) {
  const auto all = asio::buffer(std::as_const(bytes));
  const auto [error, size] = state_->tls ? co_await asio::async_write(*state_->tls, all, kAwait)
                                         : co_await asio::async_write(state_->socket, all, kAwait);
  co_return !error;
}

Task<bool> Stream::stays_quiet_for(Timer& timer) {
  const auto waiting = std::make_shared<Timer*>(&timer);
  state_->socket.async_wait(Socket::wait_read,
                            [waiting, socket = state_->socket.native_handle()](ErrorCode) {
                              // Asio may pass on an event whose bytes have been read already.
                              pollfd input{socket, POLLIN};
                              if (*waiting != nullptr && poll(&input, 1, 0) != 0)
                                std::exchange(*waiting, nullptr)->cancel();
                            });
  co_await timer.async_wait(kAwait);
  const bool was_quiet = std::exchange(*waiting, nullptr) != nullptr;
  ErrorCode ignored;
  (void)state_->socket.cancel(ignored);
  co_return was_quiet;
}

void Stream::read_some(asio::mutable_buffer room, Done done) {
  state_->tls ? state_->tls->async_read_some(room, std::move(done))
              : state_->socket.async_read_some(room, std::move(done));
}

void Stream::write_some(asio::const_buffer bytes, Done done) {
  state_->tls ? state_->tls->async_write_some(bytes, std::move(done))
              : state_->socket.async_write_some(bytes, std::move(done));
}

size_t Stream::write_now(std::string_view bytes) {
  if (state_->tls) return 0;
  return std::max<ssize_t>(::send(state_->socket.native_handle(), bytes.begin(), bytes.size(),
                                  MSG_NOSIGNAL | MSG_DONTWAIT),
                           0);
}

Socket::executor_type Stream::executor() const { return state_->socket.get_executor(); }

void Stream::finish_sending() {
  ErrorCode ignored;
  (void)state_->socket.shutdown(Socket::shutdown_send, ignored);
}

Task<> Stream::drain() {
  finish_sending();
  expire_after(2s);
  for (std::string bytes; co_await read_more(bytes);) bytes.clear();
}

void Stream::close() { state_->close(); }

// Byte by byte, since what follows the line is for TLS to read.
Task<bool> Stream::read_proxy_line() {
  constexpr size_t kLongestLine = 107;
  char next = 0;
  const auto [failed, peeked] =
      co_await state_->socket.async_receive(asio::buffer(&next, 1), Socket::message_peek, kAwait);
  if (failed || next != 'P') co_return !failed;
  std::string line;
  while (next != '\n' && line.size() < kLongestLine) {
    if (std::get<0>(co_await state_->socket.async_receive(asio::buffer(&next, 1), kAwait)))
      co_return false;
    line += next;
  }
  const auto words = text::words(line);
  if (next != '\n' || words.size() < 2 || words[0] != "PROXY") co_return false;
  if (words[1] == "UNKNOWN") co_return true;
  const auto source = IpRange::parse(words.size() == 6 && !words[2].contains('/') ? words[2] : "");
  if (source) state_->proxied_address = source->text();
  co_return source.has_value();
}

std::string Stream::peer_address() const {
  if (!state_->proxied_address.empty()) return state_->proxied_address;
  ErrorCode ignored;
  const std::string address = state_->socket.remote_endpoint(ignored).address().to_string();
  const auto plain = IpRange::parse(address);  // Gives IPv4 for an IPv4-mapped address.
  return plain ? plain->text() : address;
}

const ClientIdentity& Stream::client() const { return state_->client; }

Task<Result<std::unique_ptr<Stream>>> connect_to(asio::io_context& io, const Offload& offload,
                                                 Endpoint server,
                                                 std::function<ssl_st*()> new_tls) {
  using asio::ip::tcp;
  constexpr Duration kConnectTime = 5s;
  ErrorCode error;
  std::vector<tcp::endpoint> places{
      {asio::ip::make_address(server.host, error), static_cast<uint16_t>(server.port)}};
  if (error) {
    places.clear();
    co_await offload([&] {
      for (const auto& found :
           tcp::resolver(io).resolve(server.host, std::to_string(server.port), error))
        places.push_back(found.endpoint());
    });
  }
  std::string why = error.message();
  for (const tcp::endpoint& place : places) {
    auto stream = std::make_unique<Stream>(Socket(io));
    stream->expire_after(kConnectTime);
    why = co_await stream->connect(place);
    if (!why.empty()) continue;
    if (!new_tls || co_await stream->handshake(new_tls(), true)) co_return stream;
    why = "the TLS handshake failed; check its certificate";
  }
  co_return fail(ErrorKind::unavailable, "unreachable", "{}", why);
}

}  // namespace sublet::net
