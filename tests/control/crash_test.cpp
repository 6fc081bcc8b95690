// Crashes the server in each write of a lease's life in turn, before the commit and after it. A new
// state or write is covered without a change here. tests/e2e does the same to real processes.
#include "control/billing/verification.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

class Crashes : public CloudTest {
 public:
  // As a client does: sends the request again, with the same key, until it is answered.
  template <class Reply>
  Reply insist(const Party& party, const std::string& method, const std::string& target,
               const std::string& body = "") {
    const net::Headers headers{{"idempotency-key", std::to_string(++requests)}};
    auto reply = party.fetch(method, target, body, headers);
    if (recover()) reply = party.fetch(method, target, body, headers);
    return must(json::parse<Reply>(must(reply)));
  }

  void run_for(Duration span) {
    cloud.run_for(span);
    do {
      cloud.settle();
    } while (recover());
  }

  bool recover() {
    if (!std::exchange(cloud.crash.happened, false)) return false;
    cloud.restart_server();
    ++crashes;
    return true;
  }

  void live_once() {
    const Money before = cloud.available(alice);
    const LeaseId lease =
        insist<protocol::Lease>(alice, "POST", "/v1/leases", json::print(Cloud::order(6))).id;
    const std::string path = fmt::format("/v1/leases/{}", lease);
    for (const auto& [method, action] :
         {std::pair{"POST", "/stop"}, {"POST", "/start"}, {"DELETE", ""}}) {
      run_for(0s);
      run_for(5s);
      insist<protocol::Lease>(alice, method, path + action);
    }
    run_for(0s);
    const auto invoice = insist<protocol::Invoice>(cloud.admin, "POST", "/operator/v1/invoices",
                                                   R"({"org":"alice"})");

    EXPECT_EQ(cloud.state(lease), LeaseState::ended);
    EXPECT_EQ(cloud.lease(lease).billed_seconds, 10);
    EXPECT_EQ(invoice.total, money("0.04"));
    EXPECT_EQ(invoice.number, ++lives);
    EXPECT_EQ(before - cloud.available(alice), invoice.total);
    EXPECT_THAT(node.pods, IsEmpty());
    EXPECT_THAT(alice.get<protocol::Page<protocol::Lease>>("/v1/leases?live=true").items,
                IsEmpty());
    EXPECT_EQ(cloud.free_gpus(), 8);
    must(control::billing::verify(
        alice.get<protocol::InvoiceEvidence>(fmt::format("/v1/invoices/{}/evidence", invoice.id)),
        {}));
  }

  void crash_at_each_write(bool after_commit) {
    for (int write = 1; crashes == write - 1 && !HasFailure(); ++write) {
      SCOPED_TRACE(fmt::format("a crash in write {}", write));
      cloud.crash = {write, after_commit};
      live_once();
    }
    EXPECT_GT(crashes, 30);
    cloud.crash = {};
  }

  int requests = 0, crashes = 0, lives = 0;
};
ON_BOTH_DATABASES(Crashes);

TEST_P(Crashes, L3BeforeEachCommitLeaveNoOrphanLeakOrDoubleCharge) { crash_at_each_write(false); }
TEST_P(Crashes, L3AfterEachCommitLeaveNoOrphanLeakOrDoubleCharge) { crash_at_each_write(true); }

}  // namespace
}  // namespace sublet
