// HTTP/1.1 framing: clients' requests, engines' responses, and what a pod answers through a link.
#include "base/text.hpp"
#include "fuzz/fuzzer.hpp"
#include "fuzz/inputs.hpp"
#include "net/incoming.hpp"

namespace sublet::fuzz {
namespace {

// A fault may come to light sooner or later, so only the messages before it are compared.
std::string requests_in(const Pieces& pieces) {
  std::string seen, held;
  auto reader = std::make_unique<net::RequestReader>();
  for (const std::string_view piece : pieces) {
    for (held += piece;; reader = std::make_unique<net::RequestReader>()) {
      if (const auto refusal = reader->consume(held)) {
        expect(refusal->status / 100 == 4, "a refusal blames the client");
        return seen;
      }
      if (!reader->is_done()) break;
      const bool keeps_alive = reader->keeps_alive();
      const net::Request request = reader->take();
      const std::string head = net::serialise_head(request);
      expect(request.body.size() <= net::kMostBodyBytes, "the body is within its limit");
      size_t head_bytes = request.method.size() + request.target.size();
      for (const auto& [name, value] : request.headers) head_bytes += name.size() + value.size();
      expect(head_bytes <= net::kMostHeaderBytes, "the head is within its limit");
      for (const char end : {'\r', '\n'}) {
        expect(std::cmp_equal(std::ranges::count(head, end), request.headers.size() + 2),
               "no header can add a line to a request that is passed on");
      }
      expect(!request.headers.contains("content-length") ||
                 !request.headers.contains("transfer-encoding"),
             "the body's end is given in one way");
      seen += fmt::format("{}{}\nkeeps alive: {}\n", head, request.body, keeps_alive);
    }
    expect(held.size() <= net::kMostHeaderBytes, "what waits to be parsed is bounded");
  }
  return seen;
}

const Fuzzer kHttpRequests("http_requests", 8000, [](std::string_view input) {
  const std::string bytes = stretched(input);
  expect_same(requests_in({bytes}), requests_in(in_pieces(bytes)), "pieces read as the whole does");
});

std::string responses_in(const Pieces& pieces) {
  std::string seen, held, body;
  net::Incoming incoming(net::Incoming::Kind::response);
  const auto note = [&] {
    expect(body.size() >= incoming.least_length() || incoming.status() / 100 == 1 ||
               incoming.status() == 204 || incoming.status() == 304,
           "a body is as long as was said");
    for (const auto& [name, value] : incoming.fields())
      seen += fmt::format("{}: {}\n", name, value);
    seen += fmt::format("{} {} {}\n", incoming.status(), incoming.keeps_alive(), body);
    body.clear();
    incoming.begin_next();
  };
  for (const std::string_view piece : pieces) {
    std::string_view left = held += piece;
    for (;; note()) {
      if (incoming.read_head(left) || (incoming.has_head() && incoming.read_body(left, body)))
        return seen;
      if (!incoming.is_done()) break;
    }
    held.erase(0, held.size() - left.size());
    expect(held.size() <= net::kMostHeaderBytes, "what waits to be parsed is bounded");
  }
  incoming.read_end();
  if (incoming.is_done()) note();
  return seen;
}

const Fuzzer kHttpResponses("http_responses", 8000, [](std::string_view input) {
  const std::string bytes = stretched(input);
  expect_same(responses_in({bytes}), responses_in(in_pieces(bytes)),
              "pieces read as the whole does");
});

std::optional<std::string> filtered(const Pieces& pieces, bool may_upgrade) {
  net::ResponseFilter filter(may_upgrade,
                             [](std::string_view name, auto) { return name != "set-cookie"; });
  std::string passed, held;
  for (const std::string_view piece : pieces) {
    const auto more = filter.pass(held += piece);
    if (!more) return std::nullopt;
    passed += *more;
    expect(held.size() <= 4 * net::kMostHeaderBytes, "what waits to be parsed is bounded");
  }
  return filter.has_answered() ? std::optional(passed) : std::nullopt;
}

const Fuzzer kHttpProxy("http_proxy", 4000, [](std::string_view input) {
  const std::string bytes = stretched(input);
  const bool may_upgrade = input.size() % 2 == 0;
  const auto passed = filtered({bytes}, may_upgrade);
  expect_same(passed.value_or(""), filtered(in_pieces(bytes), may_upgrade).value_or(""),
              "pieces read as the whole does");
  if (!passed) return;
  std::string_view head = *passed;
  while (head.starts_with("HTTP/1.1 100 ")) head.remove_prefix(head.find("\r\n\r\n") + 4);
  head = head.substr(0, head.find("\r\n\r\n") + 2);
  const bool upgrades = head.starts_with("HTTP/1.1 101 ");
  expect(may_upgrade || !upgrades, "it upgrades only if it was asked to");
  expect(head.ends_with(upgrades ? "\nconnection: Upgrade\r\n" : "\nconnection: close\r\n"),
         "the connection is not kept");
  for (const std::string_view line : text::split(head, '\n')) {
    expect(line.empty() || line.find('\r') == line.size() - 1, "each line has one end");
    expect(!text::lower(line).starts_with("set-cookie:"), "a header that is not kept is gone");
  }
});

}  // namespace
}  // namespace sublet::fuzz
