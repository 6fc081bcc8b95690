#include "protocol/audit.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::AuditEntry;
using protocol::Outcome;
using protocol::Role;

class Audit : public CloudTest {
 public:
  static std::vector<AuditEntry> entries(const Party& reader, const std::string& query) {
    return reader
        .get<protocol::Page<AuditEntry>>(
            (reader.listener == api::Listener::tenant ? "/v1/audit?" : "/operator/v1/audit?") +
            query)
        .items;
  }
};
ON_BOTH_DATABASES(Audit);

TEST_P(Audit, AChangeIsRecordedOnceWithItsActorAddressAndOutcomeAndNoSecret) {
  Party person = cloud.add_person(alice, "person@example.com", {Role::member});
  person.address = "198.51.100.9";
  protocol::LeaseOrder order = Cloud::order();
  order.secrets = {{"TOKEN", "hunter2"}};
  for (int repeat = 0; repeat < 2; ++repeat)
    must(person.fetch("POST", "/v1/leases", json::print(order), {{"idempotency-key", "k"}}));
  const auto found = entries(alice, "action=orderLease");
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].actor_name, "person@example.com");
  EXPECT_EQ(found[0].address, "198.51.100.9");
  EXPECT_EQ(found[0].outcome, Outcome::succeeded);
  EXPECT_EQ(found[0].resource,
            alice.get<protocol::Page<protocol::Lease>>("/v1/leases").items.at(0).id.text());
  EXPECT_THAT(
      must(cloud.admin.fetch("GET", "/operator/v1/audit.csv")),
      AllOf(Not(HasSubstr("hunter2")), Not(HasSubstr(kPassword)), Not(HasSubstr(alice.key))));
  EXPECT_THAT(entries(bob, "action=orderLease"), IsEmpty());
}

TEST_P(Audit, RefusalsAreRecordedToo) {
  const Party viewer = cloud.add_person(alice, "viewer@example.com", {Role::viewer});
  const Party finance = cloud.add_person(cloud.admin, "finance@example.com", {Role::finance});
  (void)cloud.place(viewer);
  (void)cloud.place(alice, Cloud::order(9));
  (void)finance.fetch("POST", "/operator/v1/organisations/alice/suspend");
  (void)cloud.new_browser().send<protocol::Session>(
      "POST", "/v1/session", protocol::SignIn{"viewer@example.com", "wrong"});
  std::vector<std::string> denied;
  for (const AuditEntry& entry : entries(alice, "outcome=denied"))
    denied.push_back(entry.action + " " + entry.detail);
  EXPECT_THAT(denied, testing::UnorderedElementsAre("orderLease not_permitted",
                                                    "suspendOrganisation not_permitted",
                                                    "signIn wrong_password"));
  EXPECT_EQ(entries(alice, "outcome=failed").at(0).detail, "insufficient_capacity");
}

TEST_P(Audit, ATenantSeesEveryWayThatStaffReadItsThings) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(10s);
  const InvoiceId invoice = must(cloud.invoice(alice)).id;
  const Party support = cloud.add_person(cloud.admin, "support@example.com", {Role::support});
  const std::vector<std::string> paths{"leases",
                                       "leases/" + lease.text(),
                                       "leases/" + lease.text() + "/timeline",
                                       "invoices",
                                       "invoices/" + invoice.text(),
                                       "tickets?org=alice",
                                       "organisations/alice/usage"};
  for (const size_t round : {1, 2}) {
    for (int poll = 0; poll < 3; ++poll) {
      for (const std::string& path : paths) must(support.fetch("GET", "/operator/v1/" + path));
    }
    EXPECT_EQ(entries(alice, "actor_kind=staff&actor=SUPPORT@").size(), round * paths.size());
    cloud.clock.advance(15min);
  }
  EXPECT_THAT(entries(bob, "actor_kind=staff"), IsEmpty());
}

TEST_P(Audit, ATenantSeesStaffReadItsMailOrRemoveItsNode) {
  cloud.launch(alice);
  cloud.add_person(alice, "person@example.com", {Role::owner});
  must(cloud.admin.fetch("GET", "/operator/v1/mail"));
  must(cloud.admin.fetch("DELETE", "/operator/v1/nodes/gpu-1?force=true"));
  for (const std::string action : {"listMail", "removeNode"}) {
    EXPECT_EQ(entries(alice, "action=" + action).size(), 1U);
    EXPECT_THAT(entries(bob, "action=" + action), IsEmpty());
  }
}

TEST(AuditLog, GrowsNoFasterThanTheLimitOnChanges) {
  Cloud cloud(store::Dialect::sqlite, {}, {.limits = {.changes_per_second = 1}});
  const Party alice = cloud.add_tenant("alice");
  for (int count = 0; count < 50; ++count) (void)alice.fetch("DELETE", "/v1/ssh-keys/none");
  EXPECT_EQ(Audit::entries(alice, "action=removeSshKey").size(), 10U);
}

TEST_P(Audit, ACrashKeepsAChangeAndItsEntryTogether) {
  for (const bool after_commit : {false, true}) {
    cloud.crash = {1, after_commit};
    (void)alice.fetch("POST", "/v1/projects", R"({"name": "lab"})");
    cloud.restart_server();
    EXPECT_EQ(entries(alice, "action=createProject").size() + 1,
              alice.get<protocol::Page<protocol::Project>>("/v1/projects").items.size());
  }
}

TEST_P(Audit, TheExportKeepsTextAsTextAndIsItselfRecorded) {
  Party odd = alice;
  odd.key = *must(alice.send<protocol::ApiKey>("POST", "/v1/api-keys",
                                               protocol::NewApiKey{R"(=SUM("日本",1))"}))
                 .secret;
  const Time before = cloud.clock.now();
  cloud.clock.advance(1s);
  must(odd.fetch("POST", "/v1/projects", R"({"name": "lab"})"));
  const std::string csv =
      must(alice.fetch("GET", "/v1/audit.csv?from=" + format_time(before + 1s)));
  EXPECT_THAT(csv, HasSubstr(R"csv(,"'=SUM(""日本"",1)",)csv"));
  EXPECT_EQ(std::ranges::count(csv, '\n'), 2);
  EXPECT_EQ(entries(alice, "action=exportAuditLog").size(), 1U);
}

TEST(AuditPolicy, KeepsAtLeastNinetyDays) {
  EXPECT_THAT(refusal(control::check(control::Policy{.audit = {89 * 24h}})),
              HasSubstr("audit.keep"));
}

}  // namespace

}  // namespace sublet
