// Typed calls to a Sublet listener, for the command line and the agent.
#pragma once

#include "base/crypto.hpp"
#include "base/json.hpp"
#include "net/http_client.hpp"
#include "protocol/envelope.hpp"

namespace sublet::protocol {

class ApiClient {
 public:
  // A call that finds the server away or busy is sent up to `attempts` times, a second apart.
  // A repeated POST keeps its Idempotency-Key, so it takes effect once.
  ApiClient(net::ClientSettings settings, std::string key, int attempts = 1)
      : http_(std::move(settings)), key_(std::move(key)), attempts_(attempts) {}

  // The body of the reply, or the problem that the server answered with.
  Result<std::string> fetch(std::string_view method, std::string target, std::string body = {},
                            const std::stop_token& stop = {});
  Result<std::string> fetch(net::Request request, const std::stop_token& stop = {});

  template <class Reply>
  Result<Reply> get(std::string target, const std::stop_token& stop = {}) {
    return read<Reply>(TRY(fetch("GET", std::move(target), {}, stop)));
  }

  template <class Reply>
  Result<Reply> remove(std::string target) {
    return read<Reply>(TRY(fetch("DELETE", std::move(target))));
  }

  template <class Reply, class Body>
  Result<Reply> send(std::string_view method, std::string target, const Body& body,
                     const std::stop_token& stop = {}) {
    return read<Reply>(TRY(fetch(method, std::move(target), json::print(body), stop)));
  }

  Result<> tunnel(const std::string& target, int socket, const std::stop_token& stop) {
    net::Headers headers;
    if (!key_.empty()) headers["authorization"] = "Bearer " + key_;
    return http_.tunnel(target, socket, stop, std::move(headers));
  }

  // Follows `next` to the end.
  template <class Item>
  Result<Page<Item>> list(const std::string& target) {
    Page<Item> all;
    do {
      auto page = TRY(get<Page<Item>>(fmt::format("{}{}limit=1000&after={}", target,
                                                  target.contains('?') ? '&' : '?',
                                                  net::percent_encode(all.next.value_or("")))));
      for (Item& item : page.items) all.items.push_back(std::move(item));
      all.next = page.next;
    } while (all.next);
    return all;
  }

 private:
  template <class Reply>
  static Result<Reply> read(std::string_view body) {
    Result<Reply> reply = json::parse<Reply>(body);
    if (!reply) return internal("the server's reply cannot be read: {}", reply.error().detail);
    return reply;
  }

  net::HttpClient http_;
  std::string key_;
  int attempts_;
};

}  // namespace sublet::protocol
