#include "net/http_server.hpp"

#include <array>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>
#include <set>
#include <thread>

#include "base/crypto.hpp"
#include "base/log.hpp"
#include "net/asio_loop.hpp"
#include "net/stream.hpp"
#include "net/switchboard.hpp"

namespace sublet::net {
namespace {

constexpr Duration kShutdownTime = 10s;
constexpr size_t kMostInLine = 128;

struct Listener {
  Acceptor acceptor;
  std::optional<TlsContext> tls;
  Handler& handler;
  ListenerSettings settings;
  size_t connections = 0;
  std::map<std::string, size_t> connections_from;
  std::optional<asio::thread_pool> workers;
  size_t in_line = 0;  // Requests that a worker has yet to finish.

  void count(const std::string& peer, int change) {
    connections += change;
    connections_from[peer] += change;
    if (connections_from[peer] == 0) connections_from.erase(peer);
  }

  bool has_room_for(const std::string& peer) const {
    const auto held = connections_from.find(peer);
    return connections < settings.most_connections &&
           (held == connections_from.end() || held->second < settings.most_from_one_address ||
            is_proxy(peer));
  }
  bool is_proxy(const std::string& peer) const {
    return any_contains(settings.proxies, IpRange::parse(peer).value_or(IpRange()));
  }
};

}  // namespace

// Apart from the workers' calls to handlers, everything here runs on the one I/O thread.
class HttpServer::Core {
 public:
  explicit Core(size_t workers) : workers_(workers) {}

  Result<int> listen(ListenerSettings settings, Handler& handler) {
    std::optional<TlsContext> tls;
    if (settings.tls) tls = TRY(TlsContext::make(*settings.tls));
    Acceptor acceptor = TRY(open_acceptor(io_, settings.address));
    Listener& listener =
        listeners_.emplace_back(std::move(acceptor), std::move(tls), handler, std::move(settings));
    if (listener.settings.own_workers > 0) listener.workers.emplace(listener.settings.own_workers);
    asio::co_spawn(io_, accept(listener), asio::detached);
    return listener.acceptor.local_endpoint().port();
  }

  void start() {
    thread_ = std::thread([this] { io_.run(); });
  }

  Loop& loop() { return loop_; }

  void signal(const std::string& topic) {
    asio::post(io_, [this, topic] {
      last_signal(topic) = ++signals_;
      for (auto [entry, end] = waiting_.equal_range(topic); entry != end; ++entry) {
        entry->second->cancel();
      }
    });
  }

  void stop() {
    if (!thread_.joinable()) return;
    asio::co_spawn(io_, wind_down(), asio::detached);
    thread_.join();
    workers_.join();
    for (Listener& listener : listeners_) {
      if (listener.workers) listener.workers->join();
    }
  }

 private:
  // Topics share slots, so that memory is bounded. A collision costs one needless repeat.
  uint64_t& last_signal(const std::string& topic) {
    return last_signals_[std::hash<std::string>()(topic) % last_signals_.size()];
  }

  Task<> wind_down() {
    stopping_ = true;
    for (Listener& listener : listeners_) {
      listener.acceptor.close();
      if (listener.settings.lane != nullptr) listener.settings.lane->wind_down();
    }
    for (const auto& [topic, timer] : waiting_) timer->cancel();
    for (Stream* stream : idle_) stream->close();
    switchboard_.give_up();
    const Duration deadline = monotonic_now() + kShutdownTime;
    while (!open_.empty() && monotonic_now() < deadline) co_await sleep_for(io_, 10ms);
    for (Stream* stream : open_) stream->close();
    for (Listener& listener : listeners_) {
      if (listener.settings.lane != nullptr) listener.settings.lane->halt();
    }
    switchboard_.give_up();
  }

  Task<> accept(Listener& listener) {
    while (auto socket = co_await next_connection(io_, listener.acceptor)) {
      // One that gave up while it waited to be accepted is not worth a handshake.
      if (listener.tls && has_hung_up(*socket)) continue;
      asio::co_spawn(io_, serve(listener, *std::move(socket)), asio::detached);
      // A handshake takes this thread's time, so other connections have a turn after each.
      if (listener.workers) co_await sleep_for(io_, 1ms);
      while (listener.workers && listener.in_line >= kMostInLine) co_await sleep_for(io_, 5ms);
    }
  }

  Task<> serve(Listener& listener, Socket socket) {
    Stream stream(std::move(socket));
    const std::string peer = stream.peer_address();
    if (!listener.has_room_for(peer)) co_return;
    listener.count(peer, 1);
    open_.insert(&stream);
    stream.expire_after(kTransferTime);
    bool usable = !listener.settings.proxy_protocol || !listener.is_proxy(peer) ||
                  co_await stream.read_proxy_line();
    if (usable && listener.tls) usable = co_await stream.handshake(listener.tls->new_connection());
    std::string bytes;
    if (listener.settings.is_plain) co_await relay(listener, stream);
    while (usable && !stopping_ && !listener.settings.is_plain)
      usable = co_await exchange(listener, peer, stream, bytes);
    open_.erase(&stream);
    listener.count(peer, -1);
  }

  Task<> relay(Listener& listener, Stream& stream) {
    const Request request{.target = std::to_string(listener.settings.address.port),
                          .peer_address = stream.peer_address()};
    const Response response = co_await on_worker(listener, request);
    if (!response.tunnel || stopping_) co_return;
    stream.expire_after(24h);
    idle_.insert(&stream);
    co_await switchboard_.carry(stream, request, "", *response.tunnel);
    idle_.erase(&stream);
  }

  // One request and its response. Returns whether the connection can carry another.
  Task<bool> exchange(Listener& listener, const std::string& peer, Stream& stream,
                      std::string& bytes) {
    Handler& handler = listener.handler;
    if (bytes.empty()) {
      stream.expire_after(kIdleTime);
      idle_.insert(&stream);
      const bool arrived = co_await stream.read_more(bytes);
      idle_.erase(&stream);
      if (!arrived) co_return false;
    }
    stream.expire_after(kTransferTime);
    if (Lane* lane = listener.settings.lane) {
      while (!lane->takes_next(bytes).has_value()) {
        if (!co_await stream.read_more(bytes)) co_return false;
      }
      if (*lane->takes_next(bytes)) co_return co_await lend(*lane, peer, stream, bytes);
    }
    RequestReader reader([&](const Request& head) { return handler.streams(head); });
    std::optional<Refusal> refusal;
    while (!(refusal = reader.consume(bytes)) && !reader.is_done()) {
      if (reader.take_continue()) co_await stream.write("HTTP/1.1 100 Continue\r\n\r\n");
      if (!co_await stream.read_more(bytes)) co_return false;
    }
    Request request = reader.take();
    request.id = "req-" + random_.token(16);
    request.peer_address = stream.peer_address();
    request.client = stream.client();
    if (refusal) {
      co_await stream.write(serialise(handler.refuse(request, *refusal), false));
      co_await stream.drain();
      co_return false;
    }
    stream.expire_after(24h);
    const Response response = co_await respond(listener, stream, request);
    if (response.tunnel) {
      // A far end is counted at its client's end, so that tunnels cannot lock their node out.
      const Tunnel& tunnel = *response.tunnel;
      const int uncounted =
          tunnel.end == Tunnel::End::far || tunnel.end == Tunnel::End::onward ? 1 : 0;
      listener.count(peer, -uncounted);
      // A tunnel may never end, so shutting down does not wait for it.
      idle_.insert(&stream);
      if (!stopping_ && tunnel.end == Tunnel::End::onward && listener.tls) {
        co_await switchboard_.pass_on(stream, tunnel, *listener.tls);
      } else if (!stopping_) {
        co_await switchboard_.carry(stream, request, std::move(bytes), tunnel);
      }
      idle_.erase(&stream);
      listener.count(peer, uncounted);
      co_return false;
    }
    const bool keep_alive = reader.keeps_alive() && !stopping_;
    stream.expire_after(kTransferTime + 1s * (response.body.size() / 16384));
    const bool sent =
        co_await stream.write(serialise(response, keep_alive, request.method != "HEAD"));
    if (handler.streams(request)) co_await stream.drain();
    co_return sent&& keep_alive;
  }

  Task<bool> lend(Lane& lane, const std::string& peer, Stream& stream, std::string& bytes) {
    const auto wire = std::make_shared<Wire>(stream, bytes);
    std::string().swap(bytes);
    Timer left(io_, Timer::time_point::max());
    std::optional<bool> usable;
    lane.serve(wire, peer, [&](bool is_usable) {
      usable = is_usable;
      left.cancel();
    });
    if (!usable) co_await left.async_wait(kAwait);
    bytes = wire->input();
    co_return *usable;
  }

  // A wait ends when its client hangs up, so that those who come back do not each hold two
  // connections.
  Task<Response> respond(Listener& listener, Stream& stream, Request& request) {
    const Duration began = monotonic_now();
    for (;; ++request.repeats) {
      const uint64_t signals_before = signals_;
      Response response = co_await on_worker(listener, request);
      if (!response.wait || !request.may_wait) co_return response;
      Duration deadline = began + response.wait->most;
      if (!stopping_ && last_signal(response.wait->topic) <= signals_before) {
        Timer timer(io_, deadline - monotonic_now());
        const auto entry = waiting_.emplace(response.wait->topic, &timer);
        if (!co_await stream.stays_quiet_for(timer)) deadline = began;
        waiting_.erase(entry);
      }
      request.may_wait = !stopping_ && monotonic_now() < deadline;
    }
  }

  Task<Response> on_worker(Listener& listener, const Request& request) {
    Handler& handler = listener.handler;
    Response response;
    ++listener.in_line;
    co_await offload(listener.workers ? *listener.workers : workers_, [&] {
      try {
        response = handler.handle(request);
      } catch (const std::exception& error) {
        log::error("a handler threw", {{"request_id", request.id}, {"error", error.what()}});
        response = handler.refuse(request, {500, "internal", "the server failed; see its log"});
      }
    });
    --listener.in_line;
    co_return response;
  }

  Task<> offload(asio::thread_pool& workers, std::function<void()> work) {
    Timer done(io_, Timer::time_point::max());
    asio::post(workers, [&] {
      work();
      asio::post(io_, [&] { done.cancel(); });
    });
    co_await done.async_wait(kAwait);
  }

  asio::io_context io_{1};
  asio::thread_pool workers_;
  Offload offload_ = [this](std::function<void()> work) {
    return offload(workers_, std::move(work));
  };
  Switchboard switchboard_{io_, offload_};
  AsioLoop loop_{io_, switchboard_, offload_};
  std::thread thread_;
  SystemRandom random_;
  std::list<Listener> listeners_;
  std::set<Stream*> open_;
  std::set<Stream*> idle_;
  std::multimap<std::string, Timer*> waiting_;
  std::array<uint64_t, 16384> last_signals_{};
  uint64_t signals_ = 0;
  bool stopping_ = false;
};

HttpServer::HttpServer(size_t workers) : core_(std::make_unique<Core>(workers)) {}
HttpServer::~HttpServer() { stop(); }

Result<int> HttpServer::listen(ListenerSettings settings, Handler& handler) {
  return core_->listen(std::move(settings), handler);
}
void HttpServer::start() { core_->start(); }
Loop& HttpServer::loop() { return core_->loop(); }
void HttpServer::signal(const std::string& topic) { core_->signal(topic); }
void HttpServer::stop() { core_->stop(); }

}  // namespace sublet::net
