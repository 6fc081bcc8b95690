// The server's I/O thread, for code that serves connections there itself.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/time.hpp"
#include "net/url.hpp"
#include "net/wire.hpp"

namespace sublet::net {

// Callbacks run on the I/O thread, and never from inside the call that was given them.
class Loop {
 public:
  using Action = std::function<void()>;
  using Connected = std::function<void(Result<std::shared_ptr<Wire>>)>;

  virtual ~Loop() = default;
  // The one that is safe from any thread.
  virtual void post(Action action) = 0;
  virtual void after(Duration span, Action action) = 0;
  // `work` runs on a worker, and may block.
  virtual void offload(Action work, Action done) = 0;
  // With https, the certificate is checked against the system's authorities.
  virtual void connect(const Url& url, Connected connected) = 0;
  // Takes the far end of the tunnel with that id.
  virtual void meet(const std::string& tunnel, Connected connected) = 0;

  // Hands `done` what `work` returns.
  template <class Work, class Done>
  void ask(Work work, Done done) {
    auto result = std::make_shared<std::optional<decltype(work())>>();
    offload([result, work = std::move(work)]() mutable { result->emplace(work()); },
            [result, done = std::move(done)]() mutable { done(std::move(**result)); });
  }
};

// Serves some of a listener's requests with no handler and no worker.
class Lane {
 public:
  virtual ~Lane() = default;
  virtual bool takes(std::string_view method, std::string_view target) const = 0;
  // Calls `leave` once: with true if the wire's input begins with a request that it does not take,
  // and nothing is being read or sent.
  virtual void serve(std::shared_ptr<Wire> wire, const std::string& peer,
                     std::function<void(bool)> leave) = 0;
  // It is to leave each connection as soon as that is idle.
  virtual void wind_down() = 0;
  // It is to leave them all now, and to start nothing more on the loop.
  virtual void halt() = 0;

  // Empty until the request line has come.
  std::optional<bool> takes_next(std::string_view bytes) const;
};

}  // namespace sublet::net
