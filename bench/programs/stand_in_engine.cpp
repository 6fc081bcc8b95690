// Usage: stand-in-engine PORT
//
// Answers chats at once, as an engine with no model would. A request's `user` chooses the reply:
// a whole one; 32 events together; 32 a millisecond apart; or one a second, without end.
#include <list>

#include "base/json_view.hpp"
#include "base/text.hpp"
#include "host/process.hpp"
#include "net/http_server.hpp"
#include "net/incoming.hpp"

namespace sublet {
namespace {

constexpr int kEvents = 32;
constexpr std::string_view kOpening =
    R"({"id":"chatcmpl-8f2c1d0e5b7a4c39","created":1798761600,"model":"bench",)";

std::string usage(int output) {
  return fmt::format(R"("usage":{{"prompt_tokens":60,"total_tokens":{},"completion_tokens":{}}})",
                     60 + output, output);
}

std::string chunk(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

class Connection final : public net::Wire::Owner {
 public:
  Connection(std::shared_ptr<net::Wire> wire, std::function<void(bool)> leave)
      : wire_(std::move(wire)), leave_(std::move(leave)) {}

  void start() {
    wire_->hand_to(this);
    on_input();
  }
  void tick(int64_t count) {
    if (every_ > 0 && count % every_ == 0) wire_->send(next_events());
  }
  bool is_open = true;

 private:
  void on_end() override {
    is_open = false;
    leave_(false);
  }

  void on_input() override {
    std::string_view bytes = wire_->input();
    if (!request_.read_head(bytes) && request_.has_head()) (void)request_.read_body(bytes, body_);
    wire_->consume_to(bytes);
    if (request_.is_done()) {
      answer(json::member_of(body_, "user"));
      request_.begin_next();
      body_.clear();
    }
    wire_->read();
  }

  void answer(std::string_view kind) {
    if (kind == "\"whole\"") {
      static const std::string kWhole = net::serialise(
          {.headers = {{"content-type", "application/json"}},
           .body = fmt::format(
               R"({}"object":"chat.completion","choices":[{{"index":0,"message":{{"role":"assistant","content":"{:x<600}"}},)"
               R"("logprobs":null,"finish_reason":"length"}}],{}}})",
               kOpening, "", usage(kEvents))},
          true);
      return wire_->send(kWhole);
    }
    // As vLLM does, it gives running counts to whoever asks for them.
    counts_ = body_.contains("continuous_usage_stats");
    sent_ = 0;
    every_ = kind == "\"endless\"" ? 1000 : 1;
    std::string out =
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n" +
        next_events();
    while (kind == "\"together\"" && every_ > 0) out += next_events();
    wire_->send(out);
  }

  std::string next_events() {
    ++sent_;
    std::string out = chunk(fmt::format(
        R"(data: {}"object":"chat.completion.chunk","choices":[{{"index":0,"delta":{{"content":" word"}},"logprobs":null,"finish_reason":null}}]{}}})"
        "\n\n",
        kOpening, counts_ ? "," + usage(sent_) : ""));
    if (sent_ < kEvents || every_ > 1) return out;
    every_ = 0;
    return out + chunk(fmt::format("data: {}\"choices\":[],{}}}\n\n", kOpening, usage(sent_))) +
           chunk("data: [DONE]\n\n") + chunk("");
  }

  std::shared_ptr<net::Wire> wire_;
  std::function<void(bool)> leave_;
  net::Incoming request_{net::Incoming::Kind::request};
  std::string body_;
  int sent_ = 0, every_ = 0;
  bool counts_ = false;
};

class Engine final : public net::Lane, public net::Handler {
 public:
  void tick(net::Loop& loop) {
    connections_.remove_if([](const Connection& each) { return !each.is_open; });
    ++ticks_;
    for (Connection& connection : connections_) connection.tick(ticks_);
    loop.after(1ms, [this, &loop] { tick(loop); });
  }

 private:
  bool takes(std::string_view method, std::string_view) const override { return method == "POST"; }
  void serve(std::shared_ptr<net::Wire> wire, const std::string&,
             std::function<void(bool)> leave) override {
    connections_.emplace_back(std::move(wire), std::move(leave)).start();
  }
  void wind_down() override {}
  void halt() override {}
  net::Response handle(const net::Request&) override { return {}; }
  net::Response refuse(const net::Request&, const net::Refusal& refusal) override {
    return {refusal.status};
  }

  std::list<Connection> connections_;
  int64_t ticks_ = 0;
};

}  // namespace
}  // namespace sublet

int main(int count, char** words) {
  using namespace sublet;
  require(count == 2, "a port");
  host::allow_many_files();
  Engine engine;
  net::HttpServer server(1);
  const auto port = static_cast<int>(text::to_integer(words[1]).value_or(0));
  require(server
              .listen({.address = {"127.0.0.1", port},
                       .most_from_one_address = net::kMostConnections,
                       .lane = &engine},
                      engine)
              .has_value(),
          "the port");
  server.loop().post([&] { engine.tick(server.loop()); });
  server.start();
  pause();
}
