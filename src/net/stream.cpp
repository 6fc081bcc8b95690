#include "net/stream.hpp"

#include <boost/asio/compose.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>

#include <poll.h>
#include "base/text.hpp"
#include "net/openssl.hpp"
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

bool has_hung_up(Socket& socket) {
  pollfd peer{socket.native_handle(), POLLRDHUP};
  return poll(&peer, 1, 0) > 0;
}

// OpenSSL works on the socket itself, so that an idle connection has no buffers. Asio's own TLS
// stream keeps 68 kB for each.
struct Stream::State : std::enable_shared_from_this<State> {
  explicit State(Socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}

  void close() {
    ErrorCode ignored;
    (void)socket.close(ignored);
  }

  // Repeats `call`, which moves bytes as `SSL_read_ex` does, until it no longer asks to wait.
  template <class Call, class Token>
  auto through_tls(Call call, Token token) {
    return asio::async_compose<Token, void(ErrorCode, size_t)>(
        [weak = weak_from_this(), call, moved = size_t{0}, outcome = std::optional<ErrorCode>()](
            auto& self, ErrorCode error = {}) mutable {
          if (outcome) return self.complete(*outcome, moved);
          const auto state = weak.lock();
          if (!error && (!state || !state->socket.is_open())) error = asio::error::bad_descriptor;
          if (!error) {
            ERR_clear_error();
            const int why = SSL_get_error(state->tls.get(), call(state->tls.get(), &moved));
            if (why == SSL_ERROR_WANT_READ || why == SSL_ERROR_WANT_WRITE)
              return state->socket.async_wait(
                  why == SSL_ERROR_WANT_READ ? Socket::wait_read : Socket::wait_write,
                  std::move(self));
            if (why != SSL_ERROR_NONE) error = asio::error::eof;
            ERR_clear_error();
          }
          outcome = error;
          asio::post(std::move(self));
        },
        token, socket);
  }

  template <class Token>
  auto read_some(asio::mutable_buffer room, Token token) {
    if (!tls || room.size() == 0) return socket.async_read_some(room, std::move(token));
    return through_tls(
        [room](SSL* ssl, size_t* moved) {
          return SSL_read_ex(ssl, room.data(), room.size(), moved);
        },
        std::move(token));
  }

  template <class Token>
  auto write_some(asio::const_buffer bytes, Token token) {
    if (!tls || bytes.size() == 0) return socket.async_write_some(bytes, std::move(token));
    return through_tls(
        [bytes](SSL* ssl, size_t* moved) {
          return SSL_write_ex(ssl, bytes.data(), bytes.size(), moved);
        },
        std::move(token));
  }

  Socket socket;
  Timer deadline;
  Owned<SSL, SSL_free> tls;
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
  state_->tls.reset(tls);
  ErrorCode failed;
  (void)state_->socket.native_non_blocking(true, failed);
  if (tls == nullptr || failed || SSL_set_fd(tls, state_->socket.native_handle()) != 1)
    co_return false;
  SSL_set_mode(tls, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_set_read_ahead(tls, 1);
  // A peer that has finished sending may still be written to.
  SSL_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
  const auto [error, none] = co_await state_->through_tls(
      [as_client](SSL* ssl, size_t*) { return as_client ? SSL_connect(ssl) : SSL_accept(ssl); },
      kAwait);
  if (!error && !as_client) state_->client = client_identity(tls);
  co_return !error;
}

Task<bool> Stream::read_more(std::string& bytes) {
  const size_t had = bytes.size();
  bytes.resize(had + std::clamp<size_t>(bytes.capacity() - had, 4096, 65536));
  const auto room = asio::buffer(bytes) + had;
  const auto [error, size] = co_await state_->read_some(room, kAwait);
  bytes.resize(had + size);
  co_return !error;
}

Task<bool> Stream::write(std::string bytes) {
  for (auto left = asio::buffer(std::as_const(bytes)); left.size() > 0;) {
    const auto [error, size] = co_await state_->write_some(left, kAwait);
    if (error) co_return false;
    left += size;
  }
  co_return true;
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
  state_->read_some(room, std::move(done));
}

void Stream::write_some(asio::const_buffer bytes, Done done) {
  state_->write_some(bytes, std::move(done));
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
