#include "net/asio_loop.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>

#include "net/framing.hpp"
#include "net/tls.hpp"

namespace sublet::net {
namespace {

// A task that has thrown has left its caller waiting for ever, so the server must not go on.
void rethrow(const std::exception_ptr& thrown) {
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace

std::optional<bool> Lane::takes_next(std::string_view bytes) const {
  const size_t end = bytes.find('\n');
  if (end == std::string_view::npos)
    return bytes.size() > kMostHeaderBytes ? std::optional(false) : std::nullopt;
  const std::string_view line = bytes.substr(0, end);
  const size_t first = line.find(' '), last = line.rfind(' ');
  return first < last && takes(line.substr(0, first), line.substr(first + 1, last - first - 1));
}

void AsioLoop::post(Action action) { asio::post(io_, std::move(action)); }

void AsioLoop::after(Duration span, Action action) {
  auto timer = std::make_shared<Timer>(io_, span);
  timer->async_wait([timer, action = std::move(action)](boost::system::error_code) { action(); });
}

void AsioLoop::offload(Action work, Action done) {
  asio::co_spawn(io_, run_offloaded(std::move(work), std::move(done)), &rethrow);
}

Task<> AsioLoop::run_offloaded(Action work, Action done) {
  co_await offload_(std::move(work));
  done();
}

void AsioLoop::deliver(Task<Result<std::shared_ptr<Wire>>> opening, Connected connected) {
  asio::co_spawn(io_, std::move(opening),
                 [this, connected = std::move(connected)](const std::exception_ptr& thrown,
                                                          Result<std::shared_ptr<Wire>> wire) {
                   rethrow(thrown);
                   post([connected, wire = std::move(wire)] { connected(wire); });
                 });
}

void AsioLoop::connect(const Url& url, Connected connected) {
  deliver(open(url), std::move(connected));
}

void AsioLoop::meet(const std::string& tunnel, Connected connected) {
  deliver(take(tunnel), std::move(connected));
}

Task<Result<std::shared_ptr<Wire>>> AsioLoop::open(Url url) {
  const bool secure = url.scheme == "https";
  std::function<ssl_st*()> new_tls;
  if (secure) new_tls = [&] { return new_client_connection(url.host); };
  const auto stream = co_await connect_to(io_, offload_,
                                          {url.host, url.port != 0 ? url.port
                                                     : secure      ? 443
                                                                   : 80},
                                          new_tls);
  if (stream) co_return std::make_shared<Wire>(**stream, "");
  co_return fail(ErrorKind::unavailable, "unreachable", "cannot reach {}: {}", url.origin(),
                 stream.error().detail);
}

Task<Result<std::shared_ptr<Wire>>> AsioLoop::take(std::string tunnel) {
  const std::unique_ptr<Stream> far = co_await switchboard_.take(tunnel);
  if (far) co_return std::make_shared<Wire>(*far, "");
  co_return fail(ErrorKind::unavailable, "unreachable", "the pod's node did not answer");
}

}  // namespace sublet::net
