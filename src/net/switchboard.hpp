// Joins a client's connection to one that an agent has made for it. Private to net/, and used only
// on the I/O thread.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include "net/http.hpp"
#include "net/stream.hpp"
#include "net/tls.hpp"

namespace sublet::net {

class Switchboard {
 public:
  Switchboard(asio::io_context& io, Offload offload) : io_(io), offload_(std::move(offload)) {}

  // Returns once the connection is of no further use. `early` is what followed the request's head.
  Task<> carry(Stream& stream, const Request& request, std::string early, const Tunnel& tunnel);
  // Joins a far end to the peer that has its client.
  Task<> pass_on(Stream& stream, const Tunnel& tunnel, TlsContext& tls);
  // The far end itself, for the server's own use. Null if it does not come.
  Task<std::unique_ptr<Stream>> take(std::string id);
  // Stops waiting for the ends that have not come.
  void give_up();

 private:
  struct Meeting;

  std::shared_ptr<Meeting> meeting_for(const std::string& id);
  Task<> lend(Stream& stream, Meeting& meeting);
  Task<> borrow(Stream& stream, const Request& request, std::string early, const Tunnel& tunnel,
                Meeting& meeting);
  Task<> police(const Tunnel& tunnel, Meeting& meeting);

  asio::io_context& io_;
  Offload offload_;
  std::map<std::string, std::shared_ptr<Meeting>> meetings_;
};

}  // namespace sublet::net
