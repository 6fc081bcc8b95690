#include "net/websocket.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include "net/framing.hpp"

namespace sublet::net {
namespace {

namespace beast = boost::beast;
using ErrorCode = boost::system::error_code;

// Gives Beast one type of stream, plain or TLS, so that its templates are compiled once.
class Adapter {
 public:
  using executor_type = Socket::executor_type;

  explicit Adapter(Stream& stream) : stream_(stream) {}
  executor_type get_executor() const { return stream_.executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler handler) {
    stream_.read_some(first_of<asio::mutable_buffer>(buffers), erased(std::move(handler)));
  }
  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler handler) {
    stream_.write_some(first_of<asio::const_buffer>(buffers), erased(std::move(handler)));
  }

  template <class Handler>
  friend void async_teardown(beast::role_type, Adapter& self, Handler handler) {
    self.stream_.finish_sending();
    asio::post(self.get_executor(), [held = std::move(handler)]() mutable { held(ErrorCode()); });
  }
  friend void beast_close_socket(Adapter& self) { self.stream_.close(); }

 private:
  template <class Buffer, class Buffers>
  static Buffer first_of(const Buffers& buffers) {
    for (const Buffer buffer : beast::buffers_range_ref(buffers)) {
      if (buffer.size() > 0) return buffer;
    }
    return {};
  }
  template <class Handler>
  static Stream::Done erased(Handler handler) {
    return [held = std::make_shared<Handler>(std::move(handler))](ErrorCode error, size_t size) {
      (*held)(error, size);
    };
  }

  Stream& stream_;
};

}  // namespace

struct WebSocket::State {
  explicit State(Stream& stream) : socket(stream) {}

  beast::websocket::stream<Adapter, false> socket;
};

WebSocket::WebSocket(Stream& stream) : state_(std::make_unique<State>(stream)) {
  // The pings also keep proxies from cutting a quiet connection.
  state_->socket.set_option(beast::websocket::stream_base::timeout{10s, 60s, true});
  state_->socket.read_message_max(kMostBodyBytes);
  state_->socket.binary(true);
}

WebSocket::~WebSocket() = default;

Task<bool> WebSocket::accept(const Request& request) {
  beast::http::request<beast::http::empty_body> handshake(beast::http::verb::get, "/", 11);
  for (const auto& [name, value] : request.headers) handshake.set(name, value);
  const auto [error] = co_await state_->socket.async_accept(handshake, kAwait);
  co_return !error;
}

Task<std::optional<WebSocket::Message>> WebSocket::read() {
  beast::flat_buffer buffer;
  const auto [error, size] = co_await state_->socket.async_read(buffer, kAwait);
  if (error) co_return std::nullopt;
  co_return Message{state_->socket.got_text(),
                    std::string(static_cast<const char*>(buffer.data().data()), size)};
}

Task<bool> WebSocket::write_binary(std::string bytes) {
  const auto [error, size] = co_await state_->socket.async_write(asio::buffer(bytes), kAwait);
  co_return !error;
}

Task<> WebSocket::close() {
  co_await state_->socket.async_close(beast::websocket::close_code::normal, kAwait);
}

}  // namespace sublet::net
