#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

class Certificates : public CloudTest {
 public:
  Result<Party> join(const std::string& token, const std::string& key) {
    const std::string request = must(net::make_signing_request(key));
    Party agent{&cloud, api::Listener::agent};
    const auto reply = TRY(agent.send<protocol::JoinReply>(
        "POST", "/agent/v1/join",
        protocol::JoinRequest{must(protocol::Invitation::from_token(token)).secret, "gpu-2",
                              request}));
    agent.certified_as = {reply.node.text(), must(net::requested_key_digest(request))};
    return agent;
  }
  std::string token_from(const std::string& path) {
    return must(cloud.admin.send<protocol::JoinToken>("POST", "/operator/v1" + path)).token;
  }
  static Result<protocol::JoinReply> renew(const Party& agent, const std::string& key) {
    return agent.send<protocol::JoinReply>(
        "POST", "/agent/v1/certificate",
        protocol::CertificateRequest{must(net::make_signing_request(key))});
  }

  const std::string key = must(net::make_key());
};
ON_BOTH_DATABASES(Certificates);

TEST_P(Certificates, AreDueAfterAThirdOfTheirLifeAndAreRenewedOnlyForTheSameKey) {
  const Party agent = must(join(token_from("/join-tokens"), key));
  const std::string certificate = must(renew(agent, key)).certificate;
  EXPECT_LT(std::chrono::abs(must(net::expiry_of(certificate)) - (cloud.clock.now() + 365 * 24h)),
            1s);
  EXPECT_FALSE(net::is_due_for_renewal(certificate, cloud.clock.now() + 121 * 24h));
  EXPECT_TRUE(net::is_due_for_renewal(certificate, cloud.clock.now() + 122 * 24h));
  EXPECT_THAT(refusal(renew(agent, must(net::make_key()))), HasSubstr("not for the key"));
}

TEST_P(Certificates, ThatAreRevokedNeverWorkAgainEvenOnceTheNodeIsBack) {
  const std::string first_token = token_from("/join-tokens");
  const Party stolen = must(join(first_token, key));
  const std::string token = token_from("/nodes/gpu-2/revoke");
  EXPECT_THAT(refusal(renew(stolen, key)), HasSubstr("401 revoked_certificate"));
  EXPECT_THAT(refusal(join(first_token, must(net::make_key()))), HasSubstr("invalid_token"));
  EXPECT_THAT(refusal(join(token, key)), HasSubstr("invalid_token"));

  const Party back = must(join(token, must(net::make_key())));
  EXPECT_EQ(back.certified_as.name, stolen.certified_as.name);
  must(back.fetch("GET", "/agent/v1/desired"));
  EXPECT_THAT(refusal(stolen.fetch("GET", "/agent/v1/desired")),
              HasSubstr("401 revoked_certificate"));
}

TEST_P(Certificates, ANodeThatIsRevokedLeavesSaleAtOnceAndKeepsItsLeases) {
  const LeaseId lease = cloud.launch(alice);
  token_from("/nodes/gpu-1/revoke");
  node.reaches_server = false;
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_THAT(refusal(cloud.place(bob)), HasSubstr("insufficient_capacity"));
  EXPECT_THAT(cloud.admin.get<protocol::Node>("/operator/v1/nodes/gpu-1").off_sale_reasons,
              ElementsAre("its certificate is revoked"));
}

TEST_P(Certificates, OfNodesCannotSpeakForAnotherAsAServerMay) {
  const Party other = must(join(token_from("/join-tokens"), key));
  cloud.launch(alice);
  const auto orders = must(other.fetch("GET", "/agent/v1/desired", "",
                                       {{std::string(protocol::kForNodeHeader), node.id.text()}}));
  EXPECT_THAT(must(json::parse<protocol::Desired>(orders)).workloads, IsEmpty());
}

}  // namespace
}  // namespace sublet
