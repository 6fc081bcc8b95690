#include "net/http_server.hpp"

#include <future>
#include <latch>

#include "net/http_client.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

class HttpServer : public testing::Test, public net::Handler {
 public:
  net::Response handle(const net::Request& request) override { return on_request(request); }
  net::Response refuse(const net::Request&, const net::Refusal& refusal) override {
    return {.status = refusal.status, .body = refusal.code};
  }

  void start(std::optional<net::TlsSettings> tls = {}) {
    const std::string scheme = tls ? "https" : "http";
    url = fmt::format("{}://127.0.0.1:{}", scheme,
                      must(server.listen({{"127.0.0.1", 0}, std::move(tls)}, *this)));
    server.start();
  }

  Result<net::Response> get(net::ClientSettings client = {}, std::string body = {}) const {
    client.base_url = url;
    return net::HttpClient(client).send(
        {.method = body.empty() ? "GET" : "POST", .target = "/", .body = std::move(body)});
  }

  static net::Credential issue(const net::Credential& by, net::Purpose purpose,
                               const std::string& name = "name") {
    return must(net::make_credential(by, {name, purpose, {"127.0.0.1"}}, SystemClock().now()));
  }

  const net::Credential authority = must(net::make_authority("first", SystemClock().now()));
  const net::Credential stranger = must(net::make_authority("second", SystemClock().now()));
  std::function<net::Response(const net::Request&)> on_request = [](const net::Request& request) {
    return net::Response{.body = request.client.name + request.body};
  };
  std::string url;
  net::HttpServer server{2};
};

TEST_F(HttpServer, CarriesTheLargestBodyAndAnswersALargerOne) {
  start();
  const std::string largest(net::kMostBodyBytes, 'x');
  EXPECT_EQ(must(get({}, largest)).body, largest);
  EXPECT_EQ(must(get({}, largest + largest)).body, "body_too_large");
}

TEST_F(HttpServer, CarriesMoreUnderTlsThanASocketHolds) {
  on_request = [](const net::Request& request) {
    return net::Response{.body = request.body + std::string(12 << 20, 'y')};
  };
  start(net::TlsSettings{[own = issue(authority, net::Purpose::server)] { return own; }});
  const std::string largest(net::kMostBodyBytes, 'x');
  EXPECT_TRUE(must(get({.authority = authority.certificate}, largest)).body ==
              largest + std::string(12 << 20, 'y'));
}

TEST_F(HttpServer, NamesOnlyClientsThatItsAuthorityCertified) {
  start(net::TlsSettings{[own = issue(authority, net::Purpose::server)] { return own; },
                         authority.certificate});
  EXPECT_EQ(must(get({.authority = authority.certificate,
                      .credential = issue(authority, net::Purpose::client, "node-1")}))
                .body,
            "node-1");
  EXPECT_EQ(must(get({.authority = authority.certificate})).body, "");
  EXPECT_FALSE(get(
      {.authority = authority.certificate, .credential = issue(stranger, net::Purpose::client)}));
  EXPECT_THAT(refusal(get({.authority = stranger.certificate})), HasSubstr("untrusted_server"));
}

TEST_F(HttpServer, ANodeCannotPoseAsTheServer) {
  start(net::TlsSettings{[own = issue(authority, net::Purpose::client)] { return own; }});
  EXPECT_THAT(refusal(get({.authority = authority.certificate})), HasSubstr("untrusted_server"));
}

TEST_F(HttpServer, TakesANewCertificateLiveButNotAHalfReplacedOne) {
  struct Files {
    std::mutex mutex;
    net::Credential credential;
    int reads = 0;
  };
  const auto files = std::make_shared<Files>();
  const auto replace = [&](const net::Credential& next) {
    const std::scoped_lock lock(files->mutex);
    files->credential = next;
    files->reads = 0;
  };
  const net::Credential first = issue(authority, net::Purpose::server),
                        second = issue(stranger, net::Purpose::server);
  replace(first);
  start(net::TlsSettings{[files] {
    const std::scoped_lock lock(files->mutex);
    ++files->reads;
    return files->credential;
  }});
  replace({second.certificate, first.key});
  eventually(
      [&] {
        EXPECT_TRUE(get({.authority = authority.certificate}));
        const std::scoped_lock lock(files->mutex);
        return files->reads > 0;
      },
      "the files read again");
  replace(second);
  eventually([&] { return get({.authority = stranger.certificate}).has_value(); },
             "the new certificate");
}

TEST_F(HttpServer, WaitingRequestsHoldNoWorkerAndWakeOnTheirTopic) {
  constexpr int kClients = 10;
  std::latch waiting(kClients);
  on_request = [&](const net::Request& request) -> net::Response {
    if (request.repeats > 0) return {.body = "woken"};
    waiting.count_down();
    return {.wait = net::Wait{"topic", 1h}};
  };
  start();
  std::vector<std::future<Result<net::Response>>> replies(kClients);
  for (auto& reply : replies) reply = std::async(std::launch::async, [&] { return get(); });
  waiting.wait();
  server.signal("topic");
  for (auto& reply : replies) EXPECT_EQ(must(reply.get()).body, "woken");
}

TEST_F(HttpServer, AWaitEndsWithTheHandlersLastAnswer) {
  on_request = [](const net::Request& request) -> net::Response {
    return {.body = request.may_wait ? "early" : "last", .wait = net::Wait{"topic", 20ms}};
  };
  start();
  EXPECT_EQ(must(get()).body, "last");
}

TEST_F(HttpServer, AWaitEndsWhenItsClientHangsUp) {
  std::stop_source giving_up;
  std::atomic<bool> has_ended = false;
  on_request = [&](const net::Request& request) -> net::Response {
    giving_up.request_stop();
    has_ended = !request.may_wait;
    return {.wait = net::Wait{"topic", 1h}};
  };
  start();
  EXPECT_FALSE(
      net::HttpClient({url}).send({.method = "GET", .target = "/"}, giving_up.get_token()));
  eventually([&] { return has_ended.load(); }, "the wait end");
}

TEST_F(HttpServer, StoppingAnswersWhatIsUnderWayAndTakesNothingNew) {
  std::latch arrived(2), released(1);
  on_request = [&](const net::Request& request) -> net::Response {
    if (request.repeats > 0 || request.body == "probe") return {.body = "released"};
    arrived.count_down();
    if (request.body.empty()) return {.wait = net::Wait{"topic", 1h}};
    released.wait();
    return {.body = "finished"};
  };
  start();
  auto working = std::async(std::launch::async, [&] { return get({}, "work"); });
  auto waiting = std::async(std::launch::async, [&] { return get(); });
  arrived.wait();
  const std::jthread stopper([&] { server.stop(); });
  EXPECT_EQ(must(waiting.get()).body, "released");
  EXPECT_FALSE(get({}, "probe"));
  released.count_down();
  EXPECT_EQ(must(working.get()).body, "finished");
}

TEST_F(HttpServer, HoldsOneAddressToItsNumberOfConnections) {
  url = fmt::format(
      "http://127.0.0.1:{}",
      must(server.listen({.address = {"127.0.0.1", 0}, .most_from_one_address = 1}, *this)));
  server.start();
  {
    net::HttpClient holder({.base_url = url});
    must(holder.send({.method = "GET", .target = "/"}));
    EXPECT_FALSE(get());
  }
  eventually([&] { return get().has_value(); }, "room for a connection");
}

}  // namespace
}  // namespace sublet
