#include "control/notifications/courier.hpp"
#include "control/notifications/outbox.hpp"
#include "protocol/storefront.hpp"
#include "support/cloud.hpp"
#include "support/local_server.hpp"

namespace sublet {
namespace {

using protocol::DeliveryState;
using protocol::NoticeType;
using protocol::Role;

class Notifications : public CloudTest {
 public:
  static Result<protocol::Webhook> add_webhook(const Party& owner, const std::string& url,
                                               std::vector<NoticeType> types = {}) {
    return owner.send<protocol::Webhook>(
        "POST", owner.listener == api::Listener::tenant ? "/v1/webhooks" : "/operator/v1/webhooks",
        protocol::NewWebhook{url, std::move(types)});
  }
  void deliver() {
    control::notifications::Courier courier(cloud.database(), cloud.policy, cloud.sealer());
    while (must(courier.deliver_next())) {
    }
  }
  protocol::Progress progress_of(const protocol::Webhook& webhook) const {
    return alice
        .get<protocol::Page<protocol::Delivery>>(
            fmt::format("/v1/webhooks/{}/deliveries", webhook.id))
        .items.at(0)
        .progress;
  }
  std::vector<connectors::Envelope> send_mail(const Result<>& outcome = {}) {
    std::vector<connectors::Envelope> sent;
    while (must(control::notifications::send_next_mail(cloud.database(), cloud.policy,
                                                       cloud.sealer(), [&](const auto& envelope) {
                                                         sent.push_back(envelope);
                                                         return outcome;
                                                       }))) {
    }
    return sent;
  }

  const IpRange loopback = must(IpRange::parse("127.0.0.1"));
  net::Response answer;
  LocalServer receiver{[this](const net::Request&) { return answer; }};
};
ON_BOTH_DATABASES(Notifications);

TEST_P(Notifications, AWebhookIsSignedAndRetriedUnderOneIdAcrossARestart) {
  cloud.policy.webhooks.allow = {loopback};
  const auto webhook =
      must(add_webhook(alice, receiver.url() + "/hook", {NoticeType::lease_active}));
  const LeaseId lease = cloud.launch(alice);
  cloud.launch(bob);
  cloud.add_credit(alice, "1");
  answer.status = 500;
  deliver();
  deliver();
  EXPECT_THAT(progress_of(webhook).last_error.value(), HasSubstr("500"));
  cloud.restart_server();
  answer.status = 204;
  cloud.clock.advance(5s);
  deliver();
  EXPECT_EQ(progress_of(webhook).state, DeliveryState::delivered);
  const auto sent = receiver.requests();
  ASSERT_EQ(sent.size(), 2U);
  EXPECT_EQ(sent[0].header("webhook-id"), sent[1].header("webhook-id"));
  EXPECT_EQ(must(json::parse<protocol::Notice>(sent[1].body)).resource, lease.text());
  const std::string signed_text = fmt::format("{}.{}.{}", sent[1].header("webhook-id"),
                                              sent[1].header("webhook-timestamp"), sent[1].body);
  EXPECT_EQ(sent[1].header("webhook-signature"),
            "v1," + crypto::to_base64(crypto::hmac_sha256(
                        crypto::from_base64(webhook.secret->substr(6)).value(), signed_text)));
}

TEST_P(Notifications, AWebhookFollowsNoRedirectAndIsGivenUpInTheEnd) {
  cloud.policy.webhooks.allow = {loopback};
  answer = {307, {{"location", receiver.url() + "/elsewhere"}}};
  const auto webhook = must(add_webhook(alice, receiver.url() + "/hook"));
  cloud.add_credit(alice, "1");
  for (int day = 0; day < 12; ++day, cloud.clock.advance(24h)) deliver();
  EXPECT_EQ(progress_of(webhook).state, DeliveryState::failed);
  EXPECT_THAT(
      receiver.requests(),
      AllOf(testing::SizeIs(9), testing::Each(testing::Field(&net::Request::target, "/hook"))));
}

// Nothing is delivered here, so nothing is sent to these.
TEST_P(Notifications, ATenantsWebhookCannotNameTheOperatorsNetworks) {
  cloud.policy.webhooks.deny = {must(IpRange::parse("203.0.113.0/24"))};
  for (const std::string host : {"127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::1]",
                                 "[::ffff:10.0.0.1]", "10.208.0.5", "169.254.77.77", "192.168.1.1",
                                 "[fd00::1]", "203.0.113.5", "192.0.2.7", "public@10.0.0.1"}) {
    EXPECT_THAT(refusal(add_webhook(alice, "http://" + host + "/")), HasSubstr("url: ")) << host;
  }
  EXPECT_THAT(refusal(add_webhook(alice, "file:///etc/hostname")), HasSubstr("url: "));
}

TEST_P(Notifications, TheAddressIsJudgedAtEachDeliveryButTheOperatorsOwnMayGoAnywhere) {
  cloud.policy.webhooks.allow = {loopback};
  const auto webhook = must(add_webhook(alice, receiver.url("localhost") + "/tenant"));
  cloud.policy.webhooks.allow.clear();
  must(add_webhook(cloud.admin, receiver.url() + "/operator"));
  cloud.add_credit(alice, "1");
  must(alice.fetch("POST", "/v1/tickets", R"({"subject": "Help", "text": "Please"})"));
  deliver();
  EXPECT_THAT(receiver.requests(), ElementsAre(testing::Field(&net::Request::target, "/operator")));
  EXPECT_TRUE(progress_of(webhook).last_error);
}

TEST_P(Notifications, MailGoesToThoseWhoMaySeeTheThingUnlessTheyMuteIt) {
  cloud.add_person(alice, "billing@example.com", {Role::billing});
  cloud.add_person(alice, "member@example.com", {Role::member});
  must(cloud.add_person(alice, "quiet@example.com", {Role::owner})
           .fetch("PATCH", "/v1/me", R"({"muted": ["billing", "leases"]})"));
  cloud.add_person(bob, "other@example.com", {Role::owner});
  const LeaseId lease = cloud.launch(alice);
  send_mail();
  cloud.add_credit(alice, "1");
  EXPECT_THAT(send_mail(),
              ElementsAre(testing::Field(&connectors::Envelope::to, "billing@example.com")));
  node.powered = false;
  cloud.run_for(1min);
  const auto sent = send_mail();
  ASSERT_EQ(sent.size(), 1U);
  EXPECT_EQ(sent[0].to, "member@example.com");
  EXPECT_THAT(sent[0].text, HasSubstr("https://cloud.example.com/leases/" + lease.text()));
}

TEST_P(Notifications, MailBearsTheBrandKeepsNamesAsTextAndIsRetried) {
  must(cloud.admin.send<protocol::Brand>("PUT", "/operator/v1/brand",
                                         protocol::Brand{"<i>雲</i>", "#123456"}));
  cloud.add_person(cloud.add_tenant(R"(<a href="x">)", "0"), "person@example.com", {Role::owner});
  EXPECT_EQ(send_mail(fail(ErrorKind::unavailable, "down", "the mail server is down")).size(), 1U);
  cloud.clock.advance(5s);
  const connectors::Envelope mail = send_mail().at(0);
  EXPECT_EQ(mail.from_name, "<i>雲</i>");
  EXPECT_THAT(mail.text, HasSubstr(R"(<a href="x">)"));
  EXPECT_THAT(mail.html, AllOf(HasSubstr("#123456"), HasSubstr("&#60;i&#62;雲"),
                               Not(HasSubstr("<i>")), Not(HasSubstr(R"(href="x")"))));
  cloud.policy.site.sends_mail = true;
  EXPECT_FALSE(cloud.mail_to("person@example.com").at(0).link);
}

}  // namespace

}  // namespace sublet
