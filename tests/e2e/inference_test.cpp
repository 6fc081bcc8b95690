// The built program with the real llama.cpp in pods, and with a stand-in engine while it is killed.
#include <csignal>

#include "base/json_view.hpp"
#include "e2e/demo.hpp"
#include "e2e/registry.hpp"
#include "e2e/site.hpp"
#include "e2e/tiny_model.hpp"
#include "planning/batch_trial.hpp"
#include "protocol/models.hpp"
#include "protocol/openai.hpp"
#include "support/fake_engine.hpp"

namespace sublet {
namespace {

using protocol::Model;
using protocol::TokenUsage;

// The server, what it links to, and a model. Its own files find their libraries in ../lib.
std::string push_llama(const Registry& registry, const host::Path& installed) {
  const Scratch scratch;
  return registry.push(
      "llama", {R"(ENTRYPOINT ["/opt/bin/llama-server"])"},
      fmt::format(
          R"sh(mkdir -p opt/bin opt/lib; cp {0}/bin/llama-server opt/bin; cp {1} tiny.gguf; chmod 644 tiny.gguf
                                        for file in $(ldd {0}/bin/llama-server | grep -o '/[^ ]*'); do
                                          case $file in {0}/*) cp $file opt/lib ;; *) cp --parents $file . ;; esac
                                        done)sh",
          installed.native(), scratch.write("tiny.gguf", tiny_model()).native()));
}

std::string curl_chat(std::string_view model, std::string_view more = "",
                      std::string_view options = "") {
  return fmt::format(
      R"(curl -sS --fail-with-body {} -H "Authorization: Bearer $SUBLET_API_KEY" $SUBLET_URL/openai/v1/chat/completions )"
      R"(-d '{{"model":"{}","messages":[{{"role":"user","content":"A private matter"}}]{}}}')",
      options, model, more);
}

TEST(Inference, I10OpenAisClientWorksAgainstLlamaCppInPodsThatStartOnDemandAndRoll) {
  const host::Path installed = host::resolve(checkout() / "build/tools/llama");
  if (installed.empty())
    GTEST_SKIP() << "./dev fetches llama.cpp only on x86-64, with micromamba on PATH";
  const Registry registry(5000, false);
  const std::string image = push_llama(registry, installed);
  const Demo demo;
  const User &alice = demo.alice, &admin = demo.admin;
  // Batches of under 32 tokens need no BLAS, whose kernels would treble the image.
  const std::string
      common = fmt::format(
          "--engine llama_cpp --image {} --weights /tiny.gguf --context 1024 --concurrency 2",
          image),
      arguments = "-- --offline --chat-template chatml --threads 1 --ubatch-size 16";
  admin.run(
      fmt::format("sublet admin models create tiny {} --offer h100 --min 0 --price 1,0.5,2 {}",
                  common, arguments));
  alice.run(
      fmt::format("sublet endpoints create tiny-embed {} --offer h100-share --gpus 1/8 {} "
                  "--embeddings --pooling mean",
                  common, arguments));
  EXPECT_EQ(demo.free_gpus(), 7);

  const std::string told = alice.run(
      fmt::format("cd {0}/console; node --input-type=module < {0}/tests/e2e/openai_client.mjs",
                  checkout().native()));
  TokenUsage usage;
  eventually([&] { return (usage = alice.json<TokenUsage>("sublet tokens")).requests == 19; },
             "the usage posted");
  EXPECT_EQ(fmt::format("{} {}", usage.input_tokens, usage.output_tokens), told);
  EXPECT_EQ(usage.estimated_requests, 0);
  EXPECT_EQ(demo.bob.run("sublet models | cut -d' ' -f1"), "NAME\ntiny");

  // A dropped stream is billed by llama.cpp's running counts.
  demo.bob.attempt(curl_chat("tiny", R"(,"stream":true,"max_tokens":900)", "-N") + " | head -n 6");
  eventually([&] { return (usage = demo.bob.json<TokenUsage>("sublet tokens")).requests == 1; },
             "the dropped stream posted");
  EXPECT_GT(usage.input_tokens, 30);
  EXPECT_GE(usage.output_tokens, 2);
  EXPECT_EQ(usage.estimated_requests, 0);

  // No request fails while one replica takes over from another, nor when that one's engine dies.
  const auto model = [&] { return admin.json<Model>("sublet admin models show tiny"); };
  const auto call_until = [&](const std::function<bool(const Model&)>& holds) {
    eventually(
        [&] {
          alice.run(curl_chat("tiny", R"(,"max_tokens":3)"));
          return holds(model());
        },
        "the replicas change");
  };
  admin.run("sublet admin models set tiny --model-version second --no-wait");
  call_until([](const Model& now) {
    return now.replicas.size() == 1 && now.replicas[0].version == "second";
  });
  const LeaseId second = model().replicas.at(0).lease;
  sh("kill -KILL $(pgrep -f '^/opt/bin/llama-server.* --alias tiny ')");
  call_until([&](const Model& now) { return now.replicas.at(0).lease != second; });

  admin.run("sublet admin models set tiny --idle-after 1s --no-wait");
  alice.run("sublet endpoints rm tiny-embed");
  eventually([&] { return demo.free_gpus() == 8; }, "every GPU free");
  eventually(
      [&] {
        return admin.json<protocol::ModelFigures>("sublet admin models figures tiny").cold_starts ==
               2;
      },
      "both cold starts counted");
  EXPECT_EQ(admin
                .attempt(fmt::format("grep -rlF 'A private matter' '{0}/server' '{0}/server.log'",
                                     demo.data().native()))
                .output,
            "");
}

class InferenceServer : public testing::Test {
 public:
  InferenceServer() {
    site.admin.run(fmt::format(
        "sublet admin orgs create alice; sublet admin credit alice 100; "
        "sublet admin models create small --upstream {} --upstream {} --price 1,4 --concurrency 16",
        one.url(), other.url()));
    alice.environment = {{"SUBLET_URL", "http://127.0.0.1:8470"},
                         {"SUBLET_API_KEY", site.admin.run("sublet admin orgs keys create alice")}};
  }
  void kill_server() {
    site.server->stop(SIGKILL);
    site.server->start();
    eventually([] { return is_listening(8470); }, "the server listen");
  }

  FakeEngine one, other;
  Site site{"", "listeners.tenant.address = '127.0.0.1:8470'"};
  User& alice = site.alice;
};

TEST_F(InferenceServer, TheUsageOfACompletedResponseSurvivesKill9) {
  for (int64_t round = 1; round <= 4; ++round) {
    alice.run(curl_chat("small", fmt::format(R"(,"max_tokens":100,"stream":{})", round % 2 == 0)));
    kill_server();
    EXPECT_EQ(alice.json<TokenUsage>("sublet tokens --model small").output_tokens, 100 * round);
  }
  EXPECT_THAT(site.admin.run("sublet admin invoices issue alice --json"),
              HasSubstr("model small: output tokens"));
}

TEST_F(InferenceServer, ABatchOf50000LinesHasEachOnceThoughTheServerIsKilledThreeTimes) {
  constexpr int kLines = 50'000;
  std::string lines;
  for (int number = 0; number < kLines; ++number)
    lines += fmt::format(
        R"({{"custom_id":"{0}","method":"POST","url":"/v1/completions","body":{{"model":"small","prompt":"p","max_tokens":2,"x_echo":{0}}}}})"
        "\r\n",
        number);
  const host::Path input = alice.home.write("in.jsonl", lines);
  {
    Daemon first({alice.programs / "sublet", "batch", "run", input},
                 {"SUBLET_URL=http://127.0.0.1:8470",
                  "SUBLET_API_KEY=" + alice.environment["SUBLET_API_KEY"]});
    for (const int64_t mark : {3000, 17'000, 31'000}) {
      eventually([&] { return one.count() + other.count() > mark; }, "the batch go on");
      kill_server();
    }
    first.stop(SIGKILL);
  }
  const host::Outcome resumed = alice.attempt("sublet batch run in.jsonl --json");
  EXPECT_THAT(resumed.errors, HasSubstr("Resuming"));
  const auto manifest = must(json::parse<protocol::Manifest>(resumed.output));
  EXPECT_TRUE(manifest.complete);
  const std::string output = must(host::read_file(alice.home / "in.output.jsonl"));
  EXPECT_EQ(crypto::sha256_hex(output), manifest.output->sha256);
  alice.run(fmt::format(
      R"sh(jq -r '"\(.custom_id) \(.response.body.choices[0].message.content)"' in.output.jsonl | cmp - <(seq 0 {} | sed 's/.*/& &/'))sh",
      kLines - 1));
  EXPECT_GT(one.count() + other.count(), kLines) << "no kill caught a line in flight";
  const auto usage = alice.json<TokenUsage>("sublet tokens");
  EXPECT_EQ(usage.requests, kLines);
  EXPECT_EQ(usage.amount, money("0.45"));

  alice.home.write("bad.jsonl", "\n{\"custom_id\":1}\n");
  EXPECT_THAT(alice.fail("sublet batch run bad.jsonl"),
              AllOf(testing::StartsWith("2:"), HasSubstr("bad.jsonl, line 2: custom_id")));
}

TEST(PlanBatch, StopsAtTheFirstLimitAndRecommendsWhatPassed) {
  // Its answers go wrong once more than four are in flight.
  std::atomic<int> in_flight = 0;
  const FakeEngine engine([&](Talk& talk) {
    ++in_flight;
    std::this_thread::sleep_for(100ms);
    const bool is_crowded = in_flight-- > 4;
    talk.answer(200, fmt::format(R"({{"choices":[{{"message":{{"content":"{}"}}}}]}})",
                                 is_crowded ? "wrong" : "right"));
  });
  const User user;
  user.run(R"(seq 8 > sample; printf '#!/bin/sh\n! grep -q wrong\n' > check; chmod +x check)");
  const std::string command = fmt::format(
      "sublet plan batch sample --url {} --model m --baseline saved.jsonl ", engine.url());
  for (const std::string quality : {"", "--check ./check"}) {
    const auto group =
        user.json<planning::BatchPlan>(fmt::format("{}--p95 1m {}", command, quality)).groups.at(0);
    EXPECT_THAT(group.trials, SizeIs(4));
    EXPECT_EQ(group.stopped_by, planning::TrialLimit::quality);
    EXPECT_THAT(group.recommended, testing::Optional(testing::Le(4)));
  }
  EXPECT_THAT(user.fail(command + "--p95 10ms"), HasSubstr("no size meets"));
  user.run("sed -i s/right/other/ saved.jsonl");
  EXPECT_THAT(user.attempt(command + "--p95 1m").output, testing::ContainsRegex("0% +quality"));
}

}  // namespace
}  // namespace sublet
