// A TCP connection, plain or TLS, with a deadline. Private to net/.
#pragma once

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <memory>
#include <optional>
#include <string>

#include <functional>
#include "base/addresses.hpp"
#include "base/time.hpp"
#include "net/http.hpp"

struct ssl_st;

namespace sublet::net {

namespace asio = boost::asio;
using Acceptor = asio::ip::tcp::acceptor;
using Socket = asio::ip::tcp::socket;
using Timer = asio::steady_timer;
template <class T = void>
using Task = asio::awaitable<T>;

// Completes with (error, results...) instead of throwing.
constexpr auto kAwait = asio::as_tuple(asio::use_awaitable);

Result<Acceptor> open_acceptor(asio::io_context& io, const Endpoint& address);
// Empty once the acceptor is closed.
Task<std::optional<Socket>> next_connection(asio::io_context& io, Acceptor& acceptor);
Task<> sleep_for(asio::io_context& io, Duration span);
bool has_hung_up(Socket& socket);

class Stream {
 public:
  explicit Stream(Socket socket);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  // Closes the connection unless it is called again in time.
  void expire_after(Duration span);
  void never_expire();
  // Another handle on the same connection, which is closed when the last of them goes.
  std::unique_ptr<Stream> share() const;
  // Returns why it failed, or nothing.
  Task<std::string> connect(asio::ip::tcp::endpoint place);
  // Takes ownership of the TLS state.
  Task<bool> handshake(ssl_st* tls, bool as_client = false);
  // Appends to `bytes`. False at the end of the stream.
  Task<bool> read_more(std::string& bytes);
  Task<bool> write(std::string bytes);
  // Waits for the timer. Returns false if the peer speaks or hangs up first.
  Task<bool> stays_quiet_for(Timer& timer);
  // The same in Asio's manner, for a library to build on.
  using Done = std::function<void(boost::system::error_code, size_t)>;
  void read_some(asio::mutable_buffer room, Done done);
  void write_some(asio::const_buffer bytes, Done done);
  // As much as the system takes at once, which is nothing under TLS or after an error.
  size_t write_now(std::string_view bytes);
  Socket::executor_type executor() const;

  // Tells the peer that nothing more will be sent.
  void finish_sending();
  // Reads and drops what the peer is still sending, so that a reset does not lose our reply.
  Task<> drain();
  void close();

  std::string peer_address() const;
  // Takes a load balancer's PROXY line, version 1, if one comes first, and believes it from then
  // on.
  Task<bool> read_proxy_line();
  const ClientIdentity& client() const;

 private:
  struct State;
  explicit Stream(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// Runs a function that may block on some other thread.
using Offload = std::function<Task<>(std::function<void()>)>;

// Tries each of the host's addresses. With `new_tls`, it also shakes hands.
Task<Result<std::unique_ptr<Stream>>> connect_to(asio::io_context& io, const Offload& offload,
                                                 Endpoint server, std::function<ssl_st*()> new_tls);

}  // namespace sublet::net
