// Deployments as leases on simulated nodes. The test stands in for the gateway's readings.
#include "control/inference/steward.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::Model;
using protocol::Replica;
using protocol::ReplicaState;

class Deployments : public CloudTest {
 public:
  void deploy(std::string_view scaling, int gpus = 1) {
    id =
        must(
            json::parse<Model>(must(cloud.admin.fetch(
                "POST", "/operator/v1/models",
                fmt::format(
                    R"({{"name":"acme/small","engine":"vllm","concurrency":10,"deployment":{{"offer":"h100","gpus":{},"weights":"acme/v1"}},)"
                    R"("scaling":{{{}}},"price_per_million":{{"input":"1","cached_input":"1","output":"1"}}}})",
                    gpus, scaling)))))
            .id;
  }
  Model model() const { return cloud.admin.get<Model>("/operator/v1/models/" + id.text()); }
  void update(std::string_view weights, int gpus = 1) const {
    must(cloud.admin.fetch(
        "PATCH", "/operator/v1/models/acme%2Fsmall",
        fmt::format(R"({{"deployment":{{"offer":"h100","gpus":{},"weights":"{}"}}}})", gpus,
                    weights)));
  }

  // An engine is ready as soon as its pod is, unless its weights are "acme/bad".
  void run(Duration span, control::inference::Load load = {}, int64_t in_flight = 0) {
    for (; span > 0s; span -= 5s) {
      int64_t serving = 0;
      load.replicas.clear();
      for (const Replica& replica : model().replicas) {
        const bool is_ready = cloud.state(replica.lease) == protocol::LeaseState::active &&
                              !replica.version.contains("bad");
        load.replicas[replica.lease] = {is_ready, in_flight};
        serving += is_ready && replica.state != ReplicaState::draining ? 1 : 0;
      }
      fewest = std::min(fewest, serving);
      steward.make_round({{id, load}});
      cloud.run_for(5s);
    }
  }
  std::vector<std::string> replicas() const {
    std::vector<std::string> all;
    for (const Replica& each : model().replicas)
      all.push_back(fmt::format("{} {}{}", each.version, name_of(each.state),
                                each.interruptible ? " interruptible" : ""));
    std::ranges::sort(all);
    return all;
  }

  ModelId id;
  int64_t fewest = INT64_MAX;
  control::inference::Steward steward{
      cloud.database(), {cloud.policy, cloud.sealer()}, *cloud.service().placer};
};
ON_BOTH_DATABASES(Deployments);

TEST_P(Deployments, ScaleUpOnQueueTimeAndDownToZero) {
  deploy(R"("min_replicas":0,"max_replicas":3,"idle_after":"20s")");
  run(10s);
  EXPECT_THAT(replicas(), IsEmpty());
  run(20s, {.peak = 1});
  EXPECT_THAT(replicas(), ElementsAre("acme/v1@1 ready"));
  EXPECT_THAT(cloud.lease(model().replicas.at(0).lease).command,
              AllOf(Contains("acme/v1"), Contains("127.0.0.1")));
  run(10s, {.peak = 100, .waited = 500ms});
  EXPECT_THAT(replicas(), SizeIs(1));
  run(20s, {.peak = 100, .waited = 2s});
  EXPECT_THAT(replicas(), AllOf(SizeIs(3), testing::Each("acme/v1@1 ready")));
  run(70s, {.peak = 1});
  EXPECT_THAT(replicas(), SizeIs(1));
  run(40s);
  EXPECT_THAT(replicas(), IsEmpty());
  EXPECT_EQ(cloud.free_gpus(), 8);
  const auto figures =
      cloud.admin.get<protocol::ModelFigures>("/operator/v1/models/" + id.text() + "/figures");
  EXPECT_GT(figures.cost, money("0.05"));
  EXPECT_EQ(figures.margin, -figures.cost);
}

TEST_P(Deployments, TheMinimumNeverSitOnInterruptibleCapacity) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100",
                         R"({"terms":[{"term":"interruptible","price_per_gpu_hour":"1"}]})"));
  deploy(R"("max_replicas":3,"interruptible":true,"idle_after":"1h")");
  run(40s, {.peak = 100, .waited = 2s});
  EXPECT_THAT(replicas(), ElementsAre("acme/v1@1 ready", "acme/v1@1 ready interruptible",
                                      "acme/v1@1 ready interruptible"));
  must(cloud.admin.fetch("PATCH", "/operator/v1/models/" + id.text(),
                         R"({"scaling":{"min_replicas":2}})"));
  run(30s);
  EXPECT_THAT(replicas(),
              ElementsAre("acme/v1@1 ready", "acme/v1@1 ready", "acme/v1@1 ready interruptible"));
  const LeaseId customers = must(cloud.place(alice, Cloud::order(6))).id;
  run(20s);
  cloud.run_for(3min);
  run(10s);
  EXPECT_EQ(cloud.state(customers), protocol::LeaseState::active);
  EXPECT_THAT(replicas(), ElementsAre("acme/v1@1 ready", "acme/v1@1 ready"));
}

TEST_P(Deployments, AnUpdateRollsThroughAndABadOneLeavesTheOldServing) {
  deploy(R"("min_replicas":2,"start_timeout":"10s")");
  run(20s);
  fewest = INT64_MAX;
  update("acme/bad");
  run(40s);
  EXPECT_THAT(model().failure.value_or(""), HasSubstr("was not ready for 10 seconds"));
  update("acme/v3");
  run(50s, {}, 1);
  EXPECT_THAT(replicas(), ElementsAre("acme/v1@1 draining", "acme/v1@1 draining", "acme/v3@3 ready",
                                      "acme/v3@3 ready"));
  run(5s);
  EXPECT_THAT(replicas(), ElementsAre("acme/v3@3 ready", "acme/v3@3 ready"));
  EXPECT_EQ(fewest, 2);
  EXPECT_EQ(model().failure, std::nullopt);
}

TEST_P(Deployments, OneThatNeverStartsIsNotTriedForEverOnceNobodyAsks) {
  deploy(R"("min_replicas":0,"start_timeout":"10s","idle_after":"1m")");
  update("acme/bad");
  run(5s, {.peak = 1});
  run(100s);
  EXPECT_EQ(model().wanted_replicas, 0);
  EXPECT_THAT(replicas(), IsEmpty());
}

TEST_P(Deployments, AnUpdateWithNoRoomTakesOneOldReplicasAtATime) {
  deploy(R"("min_replicas":2)", 4);
  run(20s);
  fewest = INT64_MAX;
  update("acme/v2", 4);
  run(100s);
  EXPECT_THAT(replicas(), ElementsAre("acme/v2@2 ready", "acme/v2@2 ready"));
  EXPECT_EQ(fewest, 1);
}

TEST_P(Deployments, ADedicatedEndpointIsItsTenantsToPayForAndIsKeptAlive) {
  id =
      must(
          json::parse<Model>(must(alice.fetch(
              "POST", "/v1/endpoints",
              R"({"name":"mine","engine":"llama_cpp","deployment":{"offer":"h100","gpus":1,"weights":"/m.gguf"},"secrets":{"HF_TOKEN":"hush"}})"))))
          .id;
  run(20s);
  const LeaseId first = model().replicas.at(0).lease;
  EXPECT_THAT(cloud.lease(first).secret_names, ElementsAre("HF_TOKEN"));
  EXPECT_LT(cloud.available(alice), money("1000"));
  EXPECT_THAT(must(alice.fetch("GET", "/v1/endpoints")) + must(alice.fetch("GET", "/v1/audit")),
              Not(HasSubstr("hush")));
  EXPECT_THAT(bob.get<protocol::Page<protocol::ModelOffer>>("/v1/models").items, IsEmpty());
  must(cloud.ask(alice, first, "terminate"));
  run(20s);
  EXPECT_NE(model().replicas.at(0).lease, first);
  cloud.add_credit(alice, "-1000");
  run(90s);
  EXPECT_THAT(model().failure.value_or(""), HasSubstr("credit"));
  cloud.add_credit(alice, "10");
  run(40s);
  EXPECT_THAT(replicas(), ElementsAre("/m.gguf@1 ready"));
  must(alice.fetch("DELETE", "/v1/endpoints/mine"));
  cloud.settle();
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Deployments, BadSettingsAreRefusedWithTheirField) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("upstreams":["http://127.0.0.1:1"])", "does not end in /v1"},
      {R"("upstreams":["ftp://127.0.0.1/v1"])", "upstreams:"},
      {R"("upstreams":[])", "give 1 to 64"},
      {R"("engine":"vllm")", "give them or a `deployment`"},
      {R"("upstreams":["http://127.0.0.1/v1"],"upstream_key":"a\r\nb")", "upstream_key:"},
      {R"("upstreams":["http://127.0.0.1/v1"],"batch_discount":"120")", "batch_discount:"},
      {R"("deployment":{"offer":"h100","gpus":1,"weights":"a"})", "engine:"},
      {R"("engine":"vllm","deployment":{"offer":"a100","gpus":1,"weights":"a"})", "a100"},
      {R"("engine":"vllm","deployment":{"offer":"h100","gpus":1,"weights":"a"},"scaling":{"interruptible":true})",
       "not sold as interruptible"},
      {R"("engine":"vllm","deployment":{"offer":"h100","gpus":1,"weights":"a"},"scaling":{"min_replicas":3,"max_replicas":2})",
       "min_replicas:"}};
  for (const auto& [members, why] : cases) {
    EXPECT_THAT(
        refusal(cloud.admin.fetch(
            "POST", "/operator/v1/models",
            fmt::format(
                R"({{"name":"m","price_per_million":{{"input":"1","cached_input":"1","output":"1"}},{}}})",
                members))),
        HasSubstr(why));
  }
  EXPECT_THAT(refusal(alice.fetch("POST", "/v1/endpoints",
                                  R"({"name":"m","upstreams":["http://127.0.0.1/v1"]})")),
              HasSubstr("no such field"));
}

}  // namespace
}  // namespace sublet
