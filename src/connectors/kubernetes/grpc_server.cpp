#include <nghttp2/nghttp2.h>
#include <poll.h>
#include <sys/socket.h>

#include <list>

#include "connectors/kubernetes/grpc.hpp"
#include "host/sockets.hpp"
#include "net/http.hpp"

namespace sublet::connectors::kube {
namespace {

constexpr size_t kMostPeers = 16;
constexpr uint32_t kMostExchanges = 64;
constexpr int kInvalidArgument = 3, kUnimplemented = 12;

// nghttp2 copies both.
nghttp2_nv pair_of(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

struct Exchange {
  std::string method, request, unsent;
  int status = 0;
  std::string complaint;
  bool is_feed = false;
  std::optional<std::string> last_fed;
};

class Peer {
 public:
  Peer(host::Descriptor link, const Methods& methods) : link_(std::move(link)), methods_(methods) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_send_callback(callbacks, &on_send);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, &on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, &on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, &on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, &on_close);
    // gRPC's clients put the socket's path in :authority, which HTTP's own checks would refuse.
    nghttp2_option* options = nullptr;
    nghttp2_option_new(&options);
    nghttp2_option_set_no_http_messaging(options, 1);
    nghttp2_session_server_new2(&session_, callbacks, this, options);
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    const nghttp2_settings_entry limit{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, kMostExchanges};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, &limit, 1);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { nghttp2_session_del(session_); }

  pollfd waiting() const {
    return {link_.get(),
            static_cast<short>(POLLIN | (nghttp2_session_want_write(session_) != 0 ? POLLOUT : 0))};
  }

  // False once the connection is over.
  bool attend() {
    std::array<uint8_t, 16384> piece{};
    const ssize_t got = recv(link_.get(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EAGAIN)) return false;
    if (got > 0 && nghttp2_session_mem_recv(session_, piece.data(), got) < 0) return false;
    for (auto& [id, exchange] : exchanges_) {
      if (!exchange.is_feed || !exchange.unsent.empty()) continue;
      std::string latest = methods_.feeds.at(exchange.method)();
      if (latest == exchange.last_fed) continue;
      exchange.unsent = framed(latest);
      exchange.last_fed = std::move(latest);
      nghttp2_session_resume_data(session_, id);
    }
    return nghttp2_session_send(session_) == 0 && nghttp2_session_want_read(session_) != 0;
  }

 private:
  static Peer& self(void* peer) { return *static_cast<Peer*>(peer); }

  static ssize_t on_send(nghttp2_session*, const uint8_t* bytes, size_t size, int, void* peer) {
    const ssize_t sent = send(self(peer).link_.get(), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    return errno == EAGAIN ? NGHTTP2_ERR_WOULDBLOCK : NGHTTP2_ERR_CALLBACK_FAILURE;
  }

  static int on_header(nghttp2_session*, const nghttp2_frame* frame, const uint8_t* name,
                       size_t name_size, const uint8_t* value, size_t size, uint8_t, void* peer) {
    if (std::string(name, name + name_size) == ":path")
      self(peer).exchanges_[frame->hd.stream_id].method.assign(value, value + size);
    return 0;
  }

  static int on_data(nghttp2_session*, uint8_t, int32_t id, const uint8_t* bytes, size_t size,
                     void* peer) {
    std::string& request = self(peer).exchanges_[id].request;
    request.append(bytes, bytes + size);
    return request.size() > kMostMessageBytes ? NGHTTP2_ERR_CALLBACK_FAILURE : 0;
  }

  static int on_frame(nghttp2_session*, const nghttp2_frame* frame, void* peer) {
    if ((frame->hd.type == NGHTTP2_DATA || frame->hd.type == NGHTTP2_HEADERS) &&
        (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0)
      self(peer).answer(frame->hd.stream_id);
    return 0;
  }

  static int on_close(nghttp2_session*, int32_t id, uint32_t, void* peer) {
    self(peer).exchanges_.erase(id);
    return 0;
  }

  static ssize_t on_room(nghttp2_session* session, int32_t id, uint8_t* room, size_t size,
                         uint32_t* flags, nghttp2_data_source*, void* peer) {
    Exchange& exchange = self(peer).exchanges_[id];
    const size_t taken = exchange.unsent.copy(reinterpret_cast<char*>(room), size);
    exchange.unsent.erase(0, taken);
    if (exchange.is_feed && taken == 0) return NGHTTP2_ERR_DEFERRED;
    if (!exchange.is_feed && exchange.unsent.empty()) {
      *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
      const std::string status = std::to_string(exchange.status);
      const std::array trailers{pair_of("grpc-status", status),
                                pair_of("grpc-message", exchange.complaint)};
      nghttp2_submit_trailer(session, id, trailers.data(), exchange.status == 0 ? 1 : 2);
    }
    return static_cast<ssize_t>(taken);
  }

  void answer(int32_t id) {
    Exchange& exchange = exchanges_[id];
    exchange.is_feed = methods_.feeds.contains(exchange.method);
    if (const auto handler = methods_.calls.find(exchange.method);
        handler != methods_.calls.end()) {
      const auto reply = [&]() -> Result<std::string> {
        return handler->second(TRY(unframed(exchange.request)));
      }();
      exchange.status = reply ? 0 : kInvalidArgument;
      if (reply) exchange.unsent = framed(*reply);
      if (!reply) exchange.complaint = net::percent_encode(reply.error().detail);
    } else if (!exchange.is_feed) {
      exchange.status = kUnimplemented;
    }
    const std::array headers{pair_of(":status", "200"),
                             pair_of("content-type", "application/grpc")};
    const nghttp2_data_provider body{.read_callback = &on_room};
    nghttp2_submit_response(session_, id, headers.data(), headers.size(), &body);
  }

  host::Descriptor link_;
  const Methods& methods_;
  nghttp2_session* session_ = nullptr;
  std::map<int32_t, Exchange> exchanges_;
};

}  // namespace

Result<std::jthread> serve(const host::Path& socket, Methods methods) {
  host::Descriptor listener = TRY(host::listen_at(socket));
  return std::jthread(
      [listener = std::move(listener), methods = std::move(methods)](const std::stop_token& stop) {
        std::list<Peer> peers;
        while (!stop.stop_requested()) {
          std::vector<pollfd> sources{{listener.get(), POLLIN, 0}};
          for (const Peer& peer : peers) sources.push_back(peer.waiting());
          poll(sources.data(), sources.size(), 250);
          if (sources.front().revents != 0) {
            host::Descriptor link(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            if (link && peers.size() < kMostPeers) peers.emplace_back(std::move(link), methods);
          }
          std::erase_if(peers, [](Peer& peer) { return !peer.attend(); });
        }
      });
}

}  // namespace sublet::connectors::kube
