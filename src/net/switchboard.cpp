#include "net/switchboard.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include "base/log.hpp"
#include "net/framing.hpp"
#include "net/websocket.hpp"

namespace sublet::net {
namespace {

constexpr std::string_view kUpgraded =
    "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: tcp\r\n\r\n";

// Runs both to their ends. Each must see to it that the other ends too.
Task<> both(asio::io_context& io, Task<> first, Task<> second) {
  Timer ended(io, Timer::time_point::max());
  asio::co_spawn(io, std::move(first), [&](const std::exception_ptr&) { ended.expires_after(0s); });
  co_await std::move(second);
  if (ended.expiry() == Timer::time_point::max()) co_await ended.async_wait(kAwait);
}

Task<> forward_messages(WebSocket& client, Stream& far) {
  while (auto message = co_await client.read()) {
    const std::string head =
        fmt::format("{}{:07}", message->is_text ? 't' : 'b', message->bytes.size());
    if (!co_await far.write(head + message->bytes)) co_return;
  }
  far.close();
}

Task<> return_messages(Stream& far, WebSocket& client) {
  for (std::string bytes; co_await far.read_more(bytes); bytes.clear()) {
    if (!co_await client.write_binary(bytes)) break;
  }
  far.close();
  co_await client.close();
}

Task<> forward_request(Stream& client, Stream& far, std::string bytes) {
  bytes.reserve(65536);
  do {
    // Once the far end has stopped reading, the rest is dropped so that its answer gets through.
    co_await far.write(bytes);
    bytes.clear();
  } while (co_await client.read_more(bytes));
  far.close();
}

Task<> return_bytes(Stream& far, Stream& client) {
  std::string bytes;
  bytes.reserve(65536);
  while (co_await far.read_more(bytes) && co_await client.write(bytes)) bytes.clear();
  far.close();
  client.finish_sending();
  client.expire_after(2s);
}

Task<> return_response(Stream& far, Stream& client, const Tunnel& tunnel) {
  ResponseFilter filter(tunnel.forwarded.headers.contains("upgrade"), tunnel.keeps_header);
  std::string bytes;
  bytes.reserve(65536);
  while (co_await far.read_more(bytes)) {
    const std::optional<std::string> passed = filter.pass(bytes);
    if (!passed || !co_await client.write(*passed)) break;
  }
  far.close();
  if (!filter.has_answered()) co_await client.write(tunnel.if_unanswered);
  client.finish_sending();
  client.expire_after(2s);
}

}  // namespace

struct Switchboard::Meeting {
  explicit Meeting(asio::io_context& io)
      : arrived(io, kMeetingTime), parted(io, kMeetingTime), check(io) {}

  Stream* far = nullptr;
  bool in_use = false;
  Timer arrived, parted, check;
};

std::shared_ptr<Switchboard::Meeting> Switchboard::meeting_for(const std::string& id) {
  std::shared_ptr<Meeting>& meeting = meetings_[id];
  if (!meeting) meeting = std::make_shared<Meeting>(io_);
  return meeting;
}

Task<> Switchboard::carry(Stream& stream, const Request& request, std::string early,
                          const Tunnel& tunnel) {
  const std::shared_ptr<Meeting> meeting = meeting_for(tunnel.id);
  if (tunnel.end == Tunnel::End::far) {
    co_await lend(stream, *meeting);
  } else {
    co_await borrow(stream, request, std::move(early), tunnel, *meeting);
  }
  meetings_.erase(tunnel.id);
}

Task<> Switchboard::pass_on(Stream& stream, const Tunnel& tunnel, TlsContext& tls) {
  const auto peer = co_await connect_to(io_, offload_, tunnel.peer,
                                        [&] { return tls.new_peer_connection(tunnel.peer_name); });
  if (!log::succeeded(about(tunnel.peer.text(), peer ? Result<>() : std::unexpected(peer.error())),
                      "pass a tunnel to another server"))
    co_return;
  (*peer)->never_expire();
  co_await both(io_, forward_request(stream, **peer, serialise_head(tunnel.forwarded)),
                return_bytes(**peer, stream));
}

Task<std::unique_ptr<Stream>> Switchboard::take(std::string id) {
  const std::shared_ptr<Meeting> meeting = meeting_for(id);
  if (meeting->far == nullptr) co_await meeting->arrived.async_wait(kAwait);
  meeting->parted.cancel();
  meetings_.erase(id);
  co_return meeting->far == nullptr ? nullptr : meeting->far->share();
}

void Switchboard::give_up() {
  for (const auto& [id, meeting] : meetings_) {
    meeting->arrived.cancel();
    meeting->parted.cancel();
  }
}

Task<> Switchboard::lend(Stream& stream, Meeting& meeting) {
  if (!co_await stream.write(std::string(kUpgraded))) co_return;
  meeting.far = &stream;
  meeting.arrived.cancel();
  do {
    co_await meeting.parted.async_wait(kAwait);
    meeting.parted.expires_at(Timer::time_point::max());
  } while (meeting.in_use);
  meeting.far = nullptr;
}

Task<> Switchboard::borrow(Stream& stream, const Request& request, std::string early,
                           const Tunnel& tunnel, Meeting& meeting) {
  if (meeting.far == nullptr) co_await meeting.arrived.async_wait(kAwait);
  if (meeting.far == nullptr) {
    co_await stream.write(tunnel.if_unanswered);
    co_return co_await stream.drain();
  }
  meeting.in_use = true;
  Stream& far = *meeting.far;
  const auto talk = [&]() -> Task<> {
    if (tunnel.end == Tunnel::End::proxy) {
      co_await both(io_, forward_request(stream, far, serialise_head(tunnel.forwarded) + early),
                    return_response(far, stream, tunnel));
    } else if (tunnel.end != Tunnel::End::websocket) {
      if (tunnel.end == Tunnel::End::upgraded) co_await stream.write(std::string(kUpgraded));
      co_await both(io_, forward_request(stream, far, early), return_bytes(far, stream));
    } else if (WebSocket client(stream); co_await client.accept(request)) {
      co_await both(io_, forward_messages(client, far), return_messages(far, client));
    }
    meeting.in_use = false;
    meeting.check.cancel();
    meeting.parted.cancel();
  };
  co_await both(io_, police(tunnel, meeting), talk());
}

Task<> Switchboard::police(const Tunnel& tunnel, Meeting& meeting) {
  for (bool allowed = true; allowed && meeting.in_use;) {
    meeting.check.expires_after(tunnel.check_every);
    co_await meeting.check.async_wait(kAwait);
    if (meeting.in_use) co_await offload_([&] { allowed = tunnel.is_still_allowed(); });
  }
  if (meeting.in_use) meeting.far->close();
}

}  // namespace sublet::net
