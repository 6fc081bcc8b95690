// The real gateway on a socket, in front of a test's cloud.
#pragma once

#include "api/inference_gate.hpp"
#include "base/json_view.hpp"
#include "net/http_client.hpp"
#include "support/cloud.hpp"
#include "support/fake_engine.hpp"

namespace sublet {

// A member of a JSON document, by its path: "usage.prompt_tokens".
inline std::string at(std::string_view document, std::string_view path) {
  for (const std::string_view key : text::split(path, '.'))
    document = json::member_of(document, key);
  return json::as_text(document).value_or(std::string(document));
}

// A chat for the model "small". `more` is further members.
inline std::string chat(std::string_view more = R"("max_tokens":5)") {
  return fmt::format(R"({{"model":"small","messages":[{{"role":"user","content":"Hello"}}],{}}})",
                     more);
}

class Counter : public OnBothDatabases {
 public:
  Counter() { open(); }
  ~Counter() override { close(); }
  void TearDown() override {
    close();
    cloud.check_promises();
  }

  void open() {
    http_.emplace(4);
    gateway_ = must(gateway::Gateway::open(api::wiring_for(
        cloud.service(), http_->loop(), cloud.clock, {{1'000'000, 1'000'000, 1024, 1'000'000}},
        scratch / "spool", {cloud.database()})));
    port = must(http_->listen({.address = {"127.0.0.1", 0}, .lane = gateway_.get()},
                              cloud.dispatcher(api::Listener::tenant)));
    cloud.database().listen([this](const std::string& topic) {
      if (gateway_) gateway_->hear(topic);
    });
    http_->start();
  }
  // Everything is posted.
  void close() {
    if (http_) http_->stop();
    gateway_.reset();
    http_.reset();
  }

  // It costs 1, 0.25 and 4 for a million input, cached and output tokens.
  void serve(const std::vector<std::string>& upstreams, std::string_view more = "") const {
    must(cloud.admin.fetch(
        "POST", "/operator/v1/models",
        fmt::format(
            R"({{"name":"small","upstreams":{},"price_per_million":{{"input":"1","cached_input":"0.25","output":"4"}}{}{}}})",
            json::print(upstreams), more.empty() ? "" : ",", more)));
  }

  net::HttpClient client() const {
    return net::HttpClient({.base_url = fmt::format("http://127.0.0.1:{}", port)});
  }
  static net::Response call(net::HttpClient& http, const Party& party, std::string body,
                            std::string_view path = "chat/completions") {
    return must(http.send({.method = body.empty() ? "GET" : "POST",
                           .target = fmt::format("/openai/v1/{}", path),
                           .headers = {{"authorization", "Bearer " + party.key}},
                           .body = std::move(body)}));
  }
  net::Response call(const Party& party, std::string body,
                     std::string_view path = "chat/completions") const {
    net::HttpClient http = client();
    return call(http, party, std::move(body), path);
  }
  static std::string raw_request(const Party& party, std::string_view body,
                                 std::string_view headers = "") {
    return fmt::format(
        "POST /openai/v1/chat/completions HTTP/1.1\r\nauthorization: Bearer "
        "{}\r\n{}content-length: {}\r\n\r\n{}",
        party.key, headers, body.size(), body);
  }
  // Sends a request, and leaves the reply to be read.
  Line begin(const Party& party, std::string_view body) const {
    Line line = Line::to(port);
    line.send(raw_request(party, body, "connection: close\r\n"));
    return line;
  }
  void await_metric(std::string_view line) const {
    eventually([&] { return gateway_->metrics().contains(fmt::format("{}\n", line)); }, line);
  }

  protocol::TokenUsage used(const Party& party) {
    close();
    open();
    return party.get<protocol::TokenUsage>("/v1/usage/tokens?model=small");
  }

  Scratch scratch;
  Cloud cloud{GetParam()};
  Party alice = cloud.add_tenant("alice");
  Party bob = cloud.add_tenant("bob");
  int port = 0;

 private:
  std::optional<net::HttpServer> http_;
  std::unique_ptr<gateway::Gateway> gateway_;
};

// For what does not depend on the database.
#define ON_SQLITE(Suite)                                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(store::Dialect::sqlite), \
                           [](const auto&) { return "SQLite"; })

}  // namespace sublet
