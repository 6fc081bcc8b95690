// Seeded histories in which customers order, reserve, stop and terminate from several threads at
// once, beside the reconciler, while nodes fail and come back.
#include <random>
#include <thread>

#include "scheduling/fleet.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

class Histories : public FleetTest {
 public:
  void SetUp() override {
    FleetTest::SetUp();
    nodes.push_back(&cloud.add_node("gpu-4"));
    for (const char* name : {"carol", "dave"}) tenants.push_back(cloud.add_tenant(name, "100000"));
    cloud.policy.fleet.report_every = 5min;
    cloud.policy.fleet.silent_after = 10min;
    cloud.policy.leases.keep_stopped = 20min;
    cloud.policy.placement.patience = 30min;
  }

  // Any refusal will do, so long as it is not the server's own failure.
  static std::optional<LeaseId> send(const Party& tenant, const std::string& method,
                                     const std::string& path, const std::string& body = "") {
    const net::Response response = tenant.raw(method, path, body);
    EXPECT_LT(response.status, 500) << method << " " << path << " " << body;
    return response.status == 201
               ? std::optional(must(json::parse<protocol::Lease>(response.body)).id)
               : std::nullopt;
  }

  void act(const Party& tenant, std::vector<LeaseId>& own, std::mt19937& random) {
    const auto below = [&](size_t most) { return static_cast<int>(random() % most); };
    const int kind = below(12);
    if (kind >= 7 && !own.empty()) {
      const std::string path = fmt::format(
          "/v1/leases/{}", own[own.size() - 1 - below(std::min<size_t>(own.size(), 4))]);
      send(tenant, kind >= 9 ? "DELETE" : "POST",
           path + (kind >= 9   ? "?end_term=true"
                   : kind == 8 ? "/stop"
                               : "/start"));
      return;
    }
    const Duration now = cloud.clock.now() - began, start = now + 5min * below(24),
                   length = 5min * (1 + below(12));
    protocol::LeaseOrder asked = order(1 << below(4), std::array{1, 1, 2, 3}[below(4)]);
    if (kind == 0) asked = on_term(protocol::Term::interruptible, asked);
    if (kind == 1 || kind == 2) asked = during(start, start + length, asked);
    if (kind == 3) asked = during({}, now + length, asked);
    if (kind == 4) asked = waiting(asked, length);
    if (const auto id = send(tenant, "POST", "/v1/leases", json::print(asked))) own.push_back(*id);
  }

  // The nodes and the server's own rounds run in this thread meanwhile.
  void at_once(const std::function<void(size_t tenant)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(tenants.size());
    for (size_t tenant = 0; tenant < tenants.size(); ++tenant) threads.emplace_back(work, tenant);
    cloud.settle();
    cloud.check_promises();
  }

  int64_t count(const std::string& rows) {
    return must(cloud.database().read(
        [&](store::Tx& tx) { return tx.value<int64_t>("SELECT COUNT(*) FROM " + rows); }));
  }

  void run_history(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::mt19937> own_random{std::mt19937(random()), std::mt19937(random()),
                                         std::mt19937(random()), std::mt19937(random())};
    std::vector<std::vector<LeaseId>> own(tenants.size());
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
      SCOPED_TRACE(round);
      for (FakeNode* each : nodes)
        each->powered = each->powered ? random() % 40 != 0 : random() % 4 == 0;
      if (round == 20) nodes[random() % 4]->gpus.pop_back();
      at_once([&](size_t tenant) { act(tenants[tenant], own[tenant], own_random[tenant]); });
      cloud.run_for(5min);
      cloud.check_promises();
      // No lease that cannot be interrupted is ever on a GPU whose reservation has begun.
      EXPECT_EQ(count(fmt::format("holds JOIN claims ON claims.gpu = holds.gpu JOIN leases ON "
                                  "leases.id = claims.lease WHERE kind = 'pin' AND "
                                  "begins_at < {} AND state IN ('active', 'impaired')",
                                  (cloud.clock.now() - 10min).time_since_epoch().count())),
                0);
      for (const protocol::Pool& pool :
           cloud.admin.get<protocol::Page<protocol::Pool>>("/operator/v1/pools").items)
        EXPECT_THAT(pool.free, testing::AllOf(testing::Ge(0), testing::Le(32 - count("claims"))));
    }
    EXPECT_GT(count("leases WHERE leader IS NOT NULL AND was_active = 1"), 0);
    for (FakeNode* each : nodes) each->powered = true;
    at_once([&](size_t tenant) {
      for (const LeaseId& lease : own[tenant])
        send(tenants[tenant], "DELETE", fmt::format("/v1/leases/{}?end_term=true", lease));
    });
    cloud.run_for(5min);
    EXPECT_EQ(count("claims WHERE quarantined = 0") + count("holds WHERE kind <> 'repair'") +
                  count("leases WHERE ended_at IS NULL"),
              0);
    EXPECT_EQ(cloud.free_gpus(), 31);
  }

  // Small orders arrive faster than they end, each for up to an hour.
  void run_crowd(unsigned seed) {
    std::mt19937 random(seed);
    std::multimap<int, std::pair<size_t, LeaseId>> endings;
    std::mutex mutex;
    std::optional<LeaseId> large;
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
      if (round == 8) {
        large = placed(cloud.add_tenant("erin", "1000"),
                       waiting(order(8, 2 + static_cast<int>(seed % 3))));
        ASSERT_EQ(cloud.state(*large), LeaseState::queued);
      }
      if (large && cloud.state(*large) == LeaseState::active) return;
      const unsigned draw = random();
      at_once([&](size_t tenant) {
        std::mt19937 own(draw + tenant);
        const protocol::LeaseOrder small = order(1 + static_cast<int>(own() % 2));
        const auto id = send(tenants[tenant], "POST", "/v1/leases",
                             json::print(own() % 2 == 0 ? small : waiting(small, 30min)));
        const std::scoped_lock lock(mutex);
        if (id) endings.emplace(round + 4 + own() % 9, std::pair(tenant, *id));
      });
      for (auto [each, last] = endings.equal_range(round); each != last; ++each)
        end(tenants[each->second.first], each->second.second);
      cloud.run_for(5min);
    }
    ADD_FAILURE() << "the large order starved";
  }

  std::vector<FakeNode*> nodes{&node, &second, &third};
  std::vector<Party> tenants{alice, bob};
};
ON_BOTH_DATABASES(Histories);

TEST_P(Histories, NeverOversellOrLeavePartOfALeaseWithSeed1) { run_history(1); }
TEST_P(Histories, NeverOversellOrLeavePartOfALeaseWithSeed2) { run_history(2); }
TEST_P(Histories, NeverOversellOrLeavePartOfALeaseWithSeed3) { run_history(3); }
TEST_P(Histories, NeverStarveALargeOrderWithSeed1) { run_crowd(1); }
TEST_P(Histories, NeverStarveALargeOrderWithSeed2) { run_crowd(2); }
TEST_P(Histories, NeverStarveALargeOrderWithSeed3) { run_crowd(3); }

}  // namespace
}  // namespace sublet
