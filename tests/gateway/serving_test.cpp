// Requests through the gateway to stand-in engines: what is passed on, and what happens when either
// side fails.
#include <future>
#include <latch>

#include "gateway/counter.hpp"

namespace sublet {
namespace {

using Serving = Counter;
ON_SQLITE(Serving);

constexpr std::string_view kStream = R"("stream":true,"max_tokens":50)";

TEST_P(Serving, PassesARequestOnUnderTheUpstreamsNameAndKey) {
  const FakeEngine engine;
  serve({engine.url()}, R"("upstream_model":"inner","upstream_key":"theirs")");
  const net::Response reply = call(alice, chat(R"("max_tokens":5,"x_echo":"kept")"));
  EXPECT_EQ(reply.status, 200);
  EXPECT_THAT(reply.body, AllOf(HasSubstr(R"("model":"small")"), HasSubstr("kept")));
  EXPECT_EQ(engine.last().target, "/v1/chat/completions");
  EXPECT_EQ(engine.last().header("authorization"), "Bearer theirs");
  const std::string salt = at(engine.last().body, "cache_salt");
  call(bob, chat());
  EXPECT_NE(at(engine.last().body, "cache_salt"), salt);
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/operator/v1/models")) +
                  must(cloud.admin.fetch("GET", "/operator/v1/audit")),
              Not(HasSubstr("theirs")));
}

TEST_P(Serving, ShowsTheTotalsOfAStreamOnlyToAClientThatAsked) {
  const FakeEngine engine;
  serve({engine.url()});
  EXPECT_THAT(call(alice, chat(kStream)).body,
              AllOf(Not(HasSubstr("usage")), testing::EndsWith("data: [DONE]\n\n")));
  EXPECT_THAT(
      call(alice, chat(R"("stream":true,"max_tokens":50,"stream_options":{"include_usage":true})"))
          .body,
      AllOf(HasSubstr(R"("usage":null)"),
            HasSubstr(R"("choices":[],"usage":{"prompt_tokens":10,"completion_tokens":50)")));
  EXPECT_EQ(used(alice).output_tokens, 100);
}

TEST_P(Serving, ForwardsOnlyListedPathsAndAnswersInOpenAisShape) {
  const FakeEngine engine;
  serve({engine.url()});
  const auto outcome = [&](const Party& party, const std::string& body,
                           std::string_view path = "chat/completions") {
    const net::Response reply = call(party, body, path);
    return fmt::format("{} {} {} {}", reply.status, at(reply.body, "error.type"),
                       at(reply.body, "error.code"), at(reply.body, "error.param"));
  };
  for (const std::string_view path :
       {"invocations", "chat/completions/", "%2e%2e/slots", "load_lora_adapter"})
    EXPECT_EQ(outcome(alice, chat(), path), "404 invalid_request_error no_such_route ") << path;
  EXPECT_EQ(outcome({.key = "sublet_key_guess"}, chat()),
            "401 authentication_error invalid_api_key ");
  EXPECT_EQ(outcome(cloud.admin, chat()), "401 authentication_error wrong_kind_of_key ");
  EXPECT_EQ(outcome(alice, R"({"model":"large","messages":[]})"),
            "404 invalid_request_error model_not_found ");
  EXPECT_EQ(outcome(alice, chat(R"("n":0)")), "400 invalid_request_error invalid_value n");
  Party viewer = alice;
  viewer.key =
      at(must(alice.fetch("POST", "/v1/api-keys", R"({"name":"v","role":"viewer"})")), "secret");
  EXPECT_EQ(outcome(viewer, chat()), "403 permission_error not_permitted ");
  EXPECT_EQ(engine.count(), 0);
}

TEST_P(Serving, KeepsAPrivateModelFromOthers) {
  const FakeEngine engine;
  must(cloud.admin.fetch(
      "POST", "/operator/v1/models",
      fmt::format(R"({{"name":"acme/small","upstreams":["{}"],"private_to":"alice",)"
                  R"("price_per_million":{{"input":"1","cached_input":"1","output":"1"}}}})",
                  engine.url())));
  const std::string body = R"({"model":"acme/small","messages":[]})";
  EXPECT_EQ(call(alice, body).status, 200);
  EXPECT_EQ(call(bob, body).status, 404);
  for (const std::string_view path : {"models/acme/small", "models/acme%2Fsmall"}) {
    EXPECT_EQ(at(call(alice, "", path).body, "id"), "acme/small");
    EXPECT_EQ(call(bob, "", path).status, 404);
  }
  EXPECT_EQ(at(call(bob, "", "models").body, "data"), "[]");
}

TEST_P(Serving, OneConnectionCarriesPipelinedChunkedAndOtherRoutesRequests) {
  const FakeEngine engine;
  serve({engine.url()});
  Line line = Line::to(port);
  const std::string body = chat(R"("x_echo":"third")");
  line.send(raw_request(alice, chat(R"("x_echo":"first")")) + "GET /healthz HTTP/1.1\r\n\r\n" +
            raw_request(alice, chat(kStream)) +
            fmt::format("POST /openai/v1/chat/completions HTTP/1.1\r\nAuthorization: Bearer "
                        "{}\r\nExpect: 100-continue\r\n"
                        "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n",
                        alice.key));
  line.read_until("100 Continue");
  line.send(fmt::format("5\r\n{}\r\n{:x}\r\n{}\r\n0\r\n\r\n", body.substr(0, 5), body.size() - 5,
                        body.substr(5)));
  EXPECT_THAT(line.read_to_end(),
              testing::ContainsRegex("first.*\"status\":\"ok\".*DONE.*100 Continue.*third"));
}

TEST_P(Serving, AChangeToAKeyOrAnOrganisationHoldsFromTheNextRequest) {
  const FakeEngine engine;
  serve({engine.url()});
  const auto key =
      must(alice.send<protocol::ApiKey>("POST", "/v1/api-keys", protocol::NewApiKey{"spare"}));
  const Party spare{.key = *key.secret};
  EXPECT_EQ(call(spare, chat()).status, 200);
  must(alice.fetch("DELETE", "/v1/api-keys/" + key.id.text()));
  EXPECT_EQ(call(spare, chat()).status, 401);
  EXPECT_EQ(call(bob, chat()).status, 200);
  must(
      cloud.admin.fetch("POST", "/operator/v1/organisations/bob/suspend", R"({"reason":"Fraud"})"));
  EXPECT_EQ(call(bob, chat()).status, 403);
  must(cloud.admin.fetch("DELETE", "/operator/v1/models/small"));
  EXPECT_EQ(call(alice, chat()).status, 404);
}

TEST_P(Serving, ASessionNeedsItsCsrfTokenEvenOnceItIsKnown) {
  const FakeEngine engine;
  serve({engine.url()});
  const Party person = cloud.add_person(alice, "a@example.com", {protocol::Role::member});
  const auto status = [&](const std::string& token) {
    const auto& [name, value] = *person.browser->cookies.begin();
    return must(client().send({.method = "POST",
                               .target = "/openai/v1/chat/completions",
                               .headers = {{"cookie", name + "=" + value}, {"x-csrf-token", token}},
                               .body = chat()}))
        .status;
  };
  EXPECT_EQ(status(person.browser->csrf_token), 200);
  EXPECT_EQ(status("guess"), 403);
  EXPECT_EQ(used(alice).lines.at(0).key, "console");
}

TEST_P(Serving, HoldsEachKeyToItsLimits) {
  const FakeEngine engine;
  serve({engine.url()});
  const auto limited = [&](const protocol::TokenLimits& limits) {
    return Party{.key = *must(alice.send<protocol::ApiKey>(
                                  "POST", "/v1/api-keys",
                                  protocol::NewApiKey{.name = "k", .token_limits = limits}))
                             .secret};
  };
  const Party few = limited({.requests_per_minute = 1}),
              brief = limited({.tokens_per_minute = 100}), tiny = limited({.request_bytes = 100});
  EXPECT_EQ(call(few, chat()).headers["x-ratelimit-remaining-requests"], "0");
  net::Response refused = call(few, chat());
  EXPECT_EQ(at(refused.body, "error.code"), "rate_limit_exceeded");
  EXPECT_GT(text::to_integer(refused.headers["retry-after"]), 0);
  EXPECT_EQ(call(brief, chat(R"("max_tokens":1000)")).status, 200);
  EXPECT_EQ(call(brief, chat()).status, 429);
  EXPECT_EQ(call(tiny, chat()).status, 200);
  EXPECT_EQ(call(tiny, chat(fmt::format(R"("user":"{:100}")", ""))).status, 413);
  EXPECT_EQ(call(alice, std::string(9 * kMiB, ' ')).status, 413);

  must(cloud.admin.fetch("PATCH", "/operator/v1/models/small",
                         R"({"limits":{"requests_per_minute":1}})"));
  EXPECT_EQ(call(alice, chat()).status, 200);
  EXPECT_THAT(call(tiny, chat()).body, HasSubstr("your organisation's limit"));
  EXPECT_EQ(call(bob, chat()).status, 200);
}

TEST_P(Serving, AFullQueueRefusesAtOnceAndMakesRoomForAnotherTenant) {
  std::latch release(1);
  const FakeEngine engine([&](Talk& talk) {
    release.wait();
    talk.answer_as_usual();
  });
  serve({engine.url()}, R"("concurrency":1,"most_queued":3,"queue_timeout":"5m")");
  std::vector<Line> lines;
  lines.reserve(5);
  for (int count = 0; count < 4; ++count) lines.push_back(begin(alice, chat()));
  await_metric("sublet_inference_waiting{model=\"small\"} 3");
  EXPECT_EQ(at(call(alice, chat()).body, "error.code"), "queue_full");
  lines.push_back(begin(bob, chat()));
  await_metric("sublet_inference_responses_total{status=\"429\"} 2");
  EXPECT_EQ(engine.count(), 1);
  release.count_down();
  EXPECT_THAT(lines.back().read_to_end(), HasSubstr("200 OK"));
  EXPECT_EQ(std::ranges::count_if(
                lines, [](Line& line) { return line.read_to_end().contains("queue_full"); }),
            1);
  EXPECT_EQ(used(alice).requests, 3);
  const auto figures = cloud.admin.get<protocol::ModelFigures>("/operator/v1/models/small/figures");
  EXPECT_EQ(figures.refused, 2);
  EXPECT_GT(figures.queue_time.p99_ms, 0);
}

TEST_P(Serving, ARequestWaitsForNoLongerThanTheModelAllows) {
  const FakeEngine engine(&Talk::await_hang_up);
  serve({engine.url()}, R"("concurrency":1,"queue_timeout":"100ms")");
  const Line first = begin(alice, chat());
  eventually([&] { return engine.count() == 1; }, "the first request");
  EXPECT_EQ(at(call(bob, chat()).body, "error.code"), "queue_timeout");
}

TEST_P(Serving, AReplicaThatDiesBeforeTheFirstByteIsRetriedElsewhere) {
  FakeEngine gone;
  gone.stop();
  const FakeEngine dying([](Talk& talk) {
    if (talk.member("stream") == "true") talk.begin_stream();
    talk.line.hang_up();
  });
  const FakeEngine loading([](Talk& talk) { talk.answer(503, "{}"); }), sound;
  serve({gone.url(), dying.url(), loading.url(), sound.url()});
  int sent = 0;
  eventually(
      [&] {
        EXPECT_EQ(call(alice, sent++ % 2 == 0 ? chat(kStream) : chat()).status, 200);
        return dying.count() >= 2 && loading.count() >= 2;
      },
      "each replica tried twice");
  EXPECT_EQ(used(alice).requests, sent);
}

TEST_P(Serving, AReplicaThatDiesAfterwardsGivesAnErrorEventAndIsNotRetried) {
  const auto dies = [](Talk& talk) {
    talk.begin_stream();
    talk.send_token("half", 2);
    talk.line.hang_up();
  };
  const FakeEngine one(dies), other(dies);
  serve({one.url(), other.url()});
  EXPECT_THAT(
      call(alice, chat(kStream)).body,
      AllOf(HasSubstr("half"), HasSubstr(R"(data: {"error":{"message":)"), Not(HasSubstr("DONE"))));
  EXPECT_EQ(one.count() + other.count(), 1);
  EXPECT_EQ(used(alice).output_tokens, 2);
}

TEST_P(Serving, AnEnginesOwnErrorsArePassedOnUnbilledAndMarkNothingDown) {
  FakeEngine engine([](Talk& talk) {
    talk.answer(static_cast<int>(talk.number("x_status", 0)),
                R"({"error":{"code":500,"message":"bad"}})");
  });
  serve({engine.url()});
  EXPECT_EQ(at(call(alice, chat(R"("x_status":400)")).body, "error.message"), "bad");
  EXPECT_EQ(call(alice, chat(R"("x_status":500)")).status, 500);
  EXPECT_EQ(call(alice, chat(R"("x_status":401)")).status, 502);
  EXPECT_EQ(engine.count(), 3);
  await_metric("sublet_inference_ready_replicas{model=\"small\"} 1");
  engine.stop();
  EXPECT_EQ(call(alice, chat()).status, 503);
  EXPECT_EQ(used(alice).requests, 0);
}

TEST_P(Serving, AnIdleConnectionThatTheEngineDropsCostsNoRequest) {
  const FakeEngine engine([](Talk& talk) {
    talk.answer_as_usual();
    talk.line.read_more();
    talk.line.hang_up();
    talk.line.heard.clear();
  });
  serve({engine.url()});
  for (int count = 0; count < 5; ++count) EXPECT_EQ(call(alice, chat()).status, 200);
  EXPECT_EQ(engine.count(), 5);
}

TEST_P(Serving, I1I2ADroppedStreamIsBilledOnceForItsPromptAndWhatWasMeasured) {
  std::promise<void> stopped;
  const FakeEngine engine([&](Talk& talk) {
    talk.begin_stream();
    for (int sent = 1; sent <= 7; ++sent) talk.send_token(sent == 7 ? "last" : "a", sent);
    talk.await_hang_up();
    stopped.set_value();
  });
  serve({engine.url()});
  begin(alice, chat(R"("stream":true,"x_input":900,"x_cached":100)")).read_until("last");
  stopped.get_future().wait();
  const protocol::TokenUsage usage = used(alice);
  EXPECT_EQ(usage.lines.at(0).counts, (protocol::TokenCounts{1, 900, 100, 7}));
  EXPECT_EQ(usage.amount, money("0.000853"));
}

TEST_P(Serving, I3I9AClientThatLeavesBeforeTheFirstTokenStopsTheEngineAndPaysNothing) {
  std::atomic<int> stopped = 0;
  const FakeEngine engine([&](Talk& talk) {
    if (talk.member("x_silent").empty()) return talk.answer_as_usual();
    talk.await_hang_up();
    ++stopped;
  });
  serve({engine.url()});
  // Enough for one such request at a time.
  const Party poor = cloud.add_tenant("poor", "0.05");
  for (int count = 1; const std::string_view stream : {"true", "false"}) {
    {
      const Line line =
          begin(poor, chat(fmt::format(R"("stream":{},"max_tokens":10000,"x_silent":1)", stream)));
      eventually([&] { return engine.count() == count; }, "the request arrive");
      EXPECT_EQ(at(call(poor, chat(R"("max_tokens":10000)")).body, "error.code"), "credit_held");
    }
    const Duration left = monotonic_now();
    eventually([&] { return stopped == count; }, "the engine's connection closed");
    ASSERT_LT(monotonic_now() - left, 80s) << "the stand-in gave up by itself";
    ++count;
  }
  EXPECT_EQ(call(poor, chat(R"("max_tokens":10000)")).status, 200);
  EXPECT_EQ(used(poor).requests, 1);
}

TEST_P(Serving, ASlowReaderStallsTheEngineAndLosesNothing) {
  constexpr int64_t kEvents = 6000;
  std::atomic<int64_t> sent = 0;
  const FakeEngine engine([&](Talk& talk) {
    talk.begin_stream();
    while (sent < kEvents && talk.send_token(std::string(10'000, 'x'), sent + 1)) ++sent;
    talk.send_chunk("data: [DONE]\n\n");
    talk.send_chunk("");
  });
  serve({engine.url()});
  Line line = begin(alice, chat(kStream));
  line.read_until("data:");
  for (int64_t before = -1; before != sent; std::this_thread::sleep_for(500ms)) before = sent;
  // The rest is in the kernel's buffers for the two connections.
  EXPECT_LT(sent, kEvents / 2);
  EXPECT_GT(std::ssize(line.read_to_end()), 10'000 * kEvents);
  EXPECT_EQ(used(alice).output_tokens, kEvents);
}

TEST_P(Serving, AReplyThatEndsWithItsConnectionIsJudgedLikeAnyOther) {
  const FakeEngine engine([](Talk& talk) {
    talk.line.send("HTTP/1.1 200 OK\r\n\r\n" + *json::as_text(talk.member("x_echo")));
    talk.line.hang_up();
  });
  serve({engine.url()});
  EXPECT_EQ(call(alice, chat(R"("x_echo":"not JSON")")).status, 502);
  EXPECT_EQ(call(alice, chat(R"("x_echo":"{}")")).status, 200);
}

TEST_P(Serving, OneOrganisationsRepliesCannotTakeAllTheMemory) {
  close();
  cloud.policy.inference.memory = {4 * kMiB};
  open();
  const FakeEngine engine([](Talk& talk) {
    talk.answer(200, fmt::format(R"({{"text":"{}"}})", std::string(talk.number("x_size", 0), 'x')));
  });
  serve({engine.url()});
  EXPECT_EQ(at(call(alice, chat(R"("x_size":2000000)")).body, "error.code"), "server_busy");
  std::optional<Line> stalled;
  const std::string large = chat(R"("x_size":500000)");
  // If the reply is first to the memory, it is the stalled request that is refused.
  eventually(
      [&] {
        stalled.emplace(Line::to(port))
            .send(raw_request(alice, std::string(1'000'000, ' ')).substr(0, 900'000));
        std::this_thread::sleep_for(200ms);
        return call(alice, large).status == 429;
      },
      "her part used up");
  EXPECT_EQ(call(alice, chat()).status, 200);
  EXPECT_EQ(call(bob, large).status, 200);
}

TEST_P(Serving, ASilentEngineIsGivenUpOn) {
  close();
  cloud.policy.inference.silence = 1s;
  open();
  const FakeEngine engine(&Talk::await_hang_up);
  serve({engine.url()});
  EXPECT_THAT(call(alice, chat()).body, HasSubstr("silent for 1s"));
}

}  // namespace
}  // namespace sublet
