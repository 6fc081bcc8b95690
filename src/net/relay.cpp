#include "net/relay.hpp"

#include <fcntl.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <vector>

#include "net/stream.hpp"

namespace sublet::net {
namespace {

Task<> pump(std::shared_ptr<Stream> from, std::shared_ptr<Stream> to) {
  std::string bytes;
  bytes.reserve(65536);
  for (; co_await from->read_more(bytes); bytes.clear()) {
    if (!co_await to->write(bytes)) from->close();
  }
  to->finish_sending();
}

Task<> connect(asio::io_context& io, Socket client, asio::ip::tcp::endpoint target) {
  Socket server(io);
  if (const auto [error] = co_await server.async_connect(target, kAwait); error) co_return;
  const auto near = std::make_shared<Stream>(std::move(client));
  const auto far = std::make_shared<Stream>(std::move(server));
  asio::co_spawn(io, pump(near, far), asio::detached);
  co_await pump(far, near);
}

Task<> accept(asio::io_context& io, Acceptor& acceptor, asio::ip::address target,
              std::function<int(int)> port_for) {
  while (auto client = co_await next_connection(io, acceptor)) {
    const auto port = static_cast<uint16_t>(port_for(acceptor.local_endpoint().port()));
    asio::co_spawn(io, connect(io, *std::move(client), {target, port}), asio::detached);
  }
}

}  // namespace

struct Relay::State {
  asio::io_context io{1};
  std::vector<Acceptor> acceptors;
};

Relay::Relay() : state_(std::make_unique<State>()) {}
Relay::Relay(Relay&&) noexcept = default;
Relay& Relay::operator=(Relay&&) noexcept = default;
Relay::~Relay() = default;

Result<Relay> Relay::listen(const std::string& host, PortRange ports) {
  Relay relay;
  for (int port = ports.first; port <= ports.last; ++port) {
    relay.state_->acceptors.push_back(TRY(open_acceptor(relay.state_->io, {host, port})));
    // Or every child of this process would have it too.
    fcntl(relay.state_->acceptors.back().native_handle(), F_SETFD, FD_CLOEXEC);
  }
  return relay;
}

Result<Relay> Relay::adopt(int listener) {
  Relay relay;
  boost::system::error_code error;
  if (relay.state_->acceptors.emplace_back(relay.state_->io)
          .assign(asio::ip::tcp::v6(), listener, error))
    return internal("cannot take over a listening socket: {}", error.message());
  return relay;
}

int Relay::listener() const { return state_->acceptors.front().native_handle(); }

void Relay::forward_to(const IpRange& address, const std::stop_token& stop,
                       const std::function<int(int)>& port_for) {
  for (Acceptor& acceptor : state_->acceptors) {
    asio::co_spawn(state_->io,
                   accept(state_->io, acceptor, asio::ip::make_address(address.text()), port_for),
                   asio::detached);
  }
  const std::stop_callback on_stop(stop, [&] { state_->io.stop(); });
  state_->io.run();
}

}  // namespace sublet::net
