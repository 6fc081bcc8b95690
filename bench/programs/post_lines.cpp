// Usage: post-lines URL CLIENTS
// Each line of its input is a path, a bearer token and a JSON body, with tabs between. It posts
// them all, wants 201 for each, and prints the seconds that it took.
#include <atomic>
#include <iostream>
#include <thread>

#include "base/text.hpp"
#include "net/http_client.hpp"

namespace {

using namespace sublet;

Result<> post_some(const std::string& url, std::span<const net::Request> requests,
                   std::atomic<size_t>& next) {
  // The peer's certificate is its own, and this is on loopback.
  net::HttpClient client({.base_url = url, .unverified = true, .timeout = 600s});
  for (size_t index = 0; (index = next++) < requests.size();) {
    const net::Response response = TRY(client.send(requests[index]));
    if (response.status != 201)
      return internal("line {} was answered with {}", index + 1, response.body);
  }
  return {};
}

Result<> post_all(const std::string& url, int64_t clients) {
  std::vector<net::Request> requests;
  for (std::string line; std::getline(std::cin, line);) {
    const auto parts = text::split(line, '\t');
    if (parts.size() != 3) return invalid("line {} does not have three parts", requests.size() + 1);
    requests.push_back({.method = "POST",
                        .target = std::string(parts[0]),
                        .headers = {{"authorization", fmt::format("Bearer {}", parts[1])},
                                    {"content-type", "application/json"}},
                        .body = std::string(parts[2])});
  }
  const auto began = std::chrono::steady_clock::now();
  std::atomic<size_t> next = 0;
  std::vector<Result<>> outcomes(clients);
  std::vector<std::jthread> threads;
  threads.reserve(clients);
  for (Result<>& outcome : outcomes)
    threads.emplace_back([&] { outcome = post_some(url, requests, next); });
  for (std::jthread& thread : threads) thread.join();
  for (const Result<>& outcome : outcomes) TRY(outcome);
  fmt::print("{:.3f}\n",
             std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  return {};
}

}  // namespace

int main(int count, char** values) {
  const Result<> ran = count == 3 ? post_all(values[1], text::to_integer(values[2]).value_or(1))
                                  : invalid("usage: post-lines URL CLIENTS");
  if (!ran) fmt::print(stderr, "{}\n", ran.error().detail);
  return ran ? 0 : 1;
}
