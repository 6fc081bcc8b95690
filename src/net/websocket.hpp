// The server's end of a WebSocket. Private to net/.
#pragma once

#include <memory>
#include "net/http.hpp"
#include "net/stream.hpp"

namespace sublet::net {

class WebSocket {
 public:
  struct Message {
    bool is_text = false;
    std::string bytes;
  };

  explicit WebSocket(Stream& stream);
  WebSocket(const WebSocket&) = delete;
  WebSocket& operator=(const WebSocket&) = delete;
  ~WebSocket();

  // Answers the request, with a refusal if it is not a sound handshake.
  Task<bool> accept(const Request& request);
  // Empty once it has closed.
  Task<std::optional<Message>> read();
  Task<bool> write_binary(std::string bytes);
  Task<> close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sublet::net
