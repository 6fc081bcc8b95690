#include "base/text.hpp"
#include "control/identity/public_keys.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using control::identity::parse_public_keys;
using protocol::ApiKey;
using protocol::SshKey;

class PublicKeys : public testing::Test {
 public:
  std::string generate(const std::string& type, const std::string& bits = "256") {
    file = scratch / (type + bits);
    must(host::run(
        {"ssh-keygen", "-q", "-N", "", "-C", "me@laptop", "-t", type, "-b", bits, "-f", file}));
    return host::read_value(file.native() + ".pub");
  }

  Scratch scratch;
  host::Path file;
};

TEST_F(PublicKeys, HaveTheFingerprintThatOpensshGives) {
  for (const auto& [type, bits] :
       {std::pair{"ed25519", "256"}, {"ecdsa", "521"}, {"rsa", "2048"}}) {
    const auto key = must(parse_public_keys(generate(type, bits))).at(0);
    EXPECT_THAT(must(host::run({"ssh-keygen", "-lf", file})),
                HasSubstr(" " + key.fingerprint + " " + key.comment));
  }
}

TEST_F(PublicKeys, AreAcceptedAsPeoplePasteThem) {
  const std::string key = generate("ed25519");
  const std::string bare = key.substr(0, key.rfind(' '));
  for (const std::string& pasted :
       {key + "\r\n", "\r\n\r\n# my key\r\n  " + key + " and more words\r\n\r\n", bare,
        "\xEF\xBB\xBF" + key, fmt::format("{0}\r{0}", key), "ssh-ed25519\u00A0" + key.substr(12),
        must(host::run({"ssh-keygen", "-ef", file}))}) {
    const auto keys = must(parse_public_keys(pasted));
    ASSERT_THAT(keys, SizeIs(1)) << pasted;
    EXPECT_EQ(keys[0].line, bare);
  }
  EXPECT_THAT(must(parse_public_keys(key + "\n" + generate("ecdsa"))), SizeIs(2));
}

TEST_F(PublicKeys, APrivateKeyIsRefusedWithAWarningAndNotRepeated) {
  generate("ed25519");
  const std::string secret = host::read_value(file);
  EXPECT_THAT(refusal(parse_public_keys(secret)),
              AllOf(HasSubstr("PRIVATE"), HasSubstr("replace it"),
                    Not(HasSubstr(std::string(text::split(secret, '\n')[1])))));
}

TEST_F(PublicKeys, DamagedWeakAndRestrictedKeysAreRefused) {
  const std::string key = generate("ed25519");
  EXPECT_THAT(refusal(parse_public_keys("\n" + key.substr(0, 52))),
              HasSubstr("line 2: the key is damaged"));
  EXPECT_THAT(refusal(parse_public_keys("command=\"id\" " + key)), HasSubstr("no options"));
  EXPECT_THAT(refusal(parse_public_keys(generate("rsa", "1024"))), HasSubstr("2048 bits"));
  EXPECT_THAT(refusal(parse_public_keys("# nothing\n")), HasSubstr("no key"));
}

using Identity = CloudTest;
ON_BOTH_DATABASES(Identity);

TEST_P(Identity, ApiKeysAreStoredHashedAndEndByExpiryOrRevocation) {
  const auto make = [&](Duration life) {
    return must(alice.send<ApiKey>("POST", "/v1/api-keys",
                                   protocol::NewApiKey{.name = "ci", .expires_in = life}));
  };
  const auto use = [&](const ApiKey& key) {
    return refusal(Party{&cloud, api::Listener::tenant, *key.secret}.fetch("GET", "/v1/account"));
  };
  const ApiKey brief = make(1h), revoked = make(24h);
  EXPECT_EQ(use(brief), "succeeded");
  const auto stored =
      must(cloud.database().read([](Tx& tx) { return tx.all<control::identity::ApiKey>(""); }));
  EXPECT_THAT(json::print(stored) + must(alice.fetch("GET", "/v1/api-keys")),
              Not(HasSubstr(brief.secret->substr(11, 20))));
  cloud.clock.advance(1h);
  EXPECT_THAT(use(brief), HasSubstr("401 expired_key"));
  must(alice.fetch("DELETE", fmt::format("/v1/api-keys/{}", revoked.id)));
  EXPECT_THAT(use(revoked), HasSubstr("401 invalid_key"));
  EXPECT_THAT(refusal(alice.fetch("POST", "/v1/api-keys", R"({"name":"x","expires_in":"731d"})")),
              HasSubstr("730d"));
}

TEST_P(Identity, SavedSshKeysReachRunningPodsAndLeaveThemWithEveryCopy) {
  const auto keys_on_node = [&] {
    cloud.settle();
    return node.desired.workloads.at(0).pod->authorized_keys;
  };
  cloud.launch(alice);
  const std::string other =
      "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
  must(bob.send<SshKey>("POST", "/v1/ssh-keys", protocol::NewSshKey{other}));
  EXPECT_THAT(keys_on_node(), SizeIs(1));
  const int64_t generation = node.desired.generation;
  must(alice.send<SshKey>("POST", "/v1/ssh-keys", protocol::NewSshKey{other}));
  EXPECT_THAT(keys_on_node(), SizeIs(2));
  EXPECT_GT(node.desired.generation, generation);
  const SshKey copy =
      must(alice.send<SshKey>("POST", "/v1/ssh-keys", protocol::NewSshKey{kPublicKey}));
  must(alice.fetch("DELETE", fmt::format("/v1/ssh-keys/{}", copy.id)));
  EXPECT_THAT(keys_on_node(), ElementsAre(other));
}

TEST_P(Identity, AJoinTokenWorksForOneKeyAndUntilItExpires) {
  const Party stranger{&cloud, api::Listener::agent};
  const auto invite = [&] {
    return must(protocol::Invitation::from_token(
        must(cloud.admin.send<protocol::JoinToken>("POST", "/operator/v1/join-tokens")).token));
  };
  const auto join = [&](const protocol::Invitation& invitation, const std::string& key,
                        const std::string& host = "new") {
    return stranger.send<protocol::JoinReply>(
        "POST", "/agent/v1/join",
        protocol::JoinRequest{invitation.secret, host, must(net::make_signing_request(key))});
  };
  const std::string key = must(net::make_key());
  const protocol::Invitation first = invite(), second = invite();
  EXPECT_EQ(
      first.authority_sha256,
      crypto::sha256_hex(stranger.get<protocol::Authority>("/agent/v1/authority").certificate));
  EXPECT_THAT(refusal(join(first, key, "gpu-1")), HasSubstr("already a node named"));
  EXPECT_EQ(must(join(first, key)).node, must(join(first, key)).node);
  EXPECT_THAT(refusal(join(first, must(net::make_key()))), HasSubstr("already been used"));
  cloud.clock.advance(24h);
  EXPECT_THAT(refusal(join(second, key, "later")), HasSubstr("expired"));
}

TEST_P(Identity, TheMasterKeyAndCurrencyMustBeThoseOfTheDatabase) {
  const auto open = [&](char key, const control::BillingPolicy& billing) {
    return refusal(cloud.database().write([&](Tx& tx) {
      return control::identity::open_keyring(tx, std::string(32, key), billing);
    }));
  };
  EXPECT_EQ(open('k', {}), "succeeded");
  EXPECT_THAT(open('x', {}), HasSubstr("master key"));
  EXPECT_THAT(open('k', {.currency = "EUR"}), HasSubstr("USD/2, not EUR/2"));
}

}  // namespace
}  // namespace sublet
