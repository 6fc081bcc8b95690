// What a provider can get wrong. The console's tests sign in at a real one.
#include "support/cloud.hpp"
#include "support/local_server.hpp"

namespace sublet {
namespace {

class Oidc : public CloudTest {
 public:
  void SetUp() override {
    cloud.oidc.tenant = cloud.oidc.operator_ =
        connectors::OidcSettings{"Provider", provider.url(), "sublet", "secret"};
    cloud.restart_server();
  }

  // Returns where the browser ends up.
  std::string sign_in(const Party& browser, const std::map<std::string, std::string>& changes = {},
                      const std::string& next = "/usage") {
    const std::string prefix = browser.listener == api::Listener::tenant ? "/v1" : "/operator/v1";
    const std::string away =
        browser.raw("GET", prefix + "/oidc/start?next=" + next).headers.at("location");
    asked = must(net::parse_target(away.substr(provider.url().size()))).query;
    claims = {{"iss", {json::quote(provider.url())}},
              {"sub", {R"("1")"}},
              {"aud", {R"("sublet")"}},
              {"exp", {"9999999999"}},
              {"nonce", {json::quote(asked.at("nonce"))}},
              {"email", {R"("Person@Example.com")"}},
              {"email_verified", {"true"}}};
    for (const auto& [name, value] : changes) claims[name] = {value};
    const std::string state = changes.contains("state") ? "another" : asked.at("state");
    return browser.raw("GET", prefix + "/oidc/callback?code=c&iss=x&state=" + state)
        .headers.at("location");
  }

  net::Form asked;
  std::map<std::string, RawJson> claims;
  LocalServer provider{[this](const net::Request& request) -> net::Response {
    if (request.target == "/token")
      return {.body = fmt::format(R"({{"id_token": "e30.{}.x"}})",
                                  crypto::to_base64(json::print(claims), crypto::Base64::url))};
    return {
        .body = fmt::format(
            R"({{"issuer": "{0}", "authorization_endpoint": "{0}/auth", "token_endpoint": "{0}/token"}})",
            provider.url())};
  }};
  Party visitor = cloud.new_browser();
};
ON_BOTH_DATABASES(Oidc);

TEST_P(Oidc, SignsInWithPkceAndStaysOnTheConsole) {
  EXPECT_EQ(sign_in(visitor), "/usage");
  EXPECT_EQ(visitor.get<protocol::Session>("/v1/session").user->email, "person@example.com");
  const std::string verifier =
      must(net::parse_target("/?" + provider.requests().back().body)).query.at("code_verifier");
  EXPECT_EQ(asked.at("code_challenge"),
            crypto::to_base64(crypto::sha256(verifier), crypto::Base64::url));
  for (const std::string next : {"//example.net", "https://example.net", "/%5Cexample.net"})
    EXPECT_EQ(sign_in(visitor, {}, next), "/overview");
}

TEST_P(Oidc, RefusesWhatIsNotForThisSignIn) {
  const std::map<std::string, std::string> wrong{
      {"state", "1"}, {"nonce", R"("x")"}, {"aud", R"("x")"}, {"iss", R"("x")"}, {"exp", "1"}};
  for (const auto& change : wrong)
    EXPECT_EQ(sign_in(visitor, {change}), "/sign-in?error=oidc_failed") << change.first;
  EXPECT_EQ(sign_in(visitor, {{"email_verified", "false"}}),
            "/sign-in?error=oidc_unverified_email");
  EXPECT_FALSE(visitor.get<protocol::Session>("/v1/session").user);
}

TEST_P(Oidc, JoinsNoOrganisationWithoutItsLinkAndAsksTheProviderLittle) {
  must(bob.fetch("POST", "/v1/invitations",
                 R"({"email": "person@example.com", "access": {"role": "member"}})"));
  sign_in(visitor);
  EXPECT_THAT(visitor.get<protocol::Session>("/v1/session").organisations, IsEmpty());
  const protocol::Acceptance acceptance{cloud.mailed_token("person@example.com")};
  EXPECT_EQ(must(visitor.send<protocol::Session>("POST", "/v1/invitations/accept", acceptance))
                .organisation->id,
            bob.org);
  const size_t before = provider.requests().size();
  EXPECT_EQ(visitor.raw("GET", "/v1/oidc/start").status, 303);
  EXPECT_EQ(provider.requests().size(), before);
}

TEST_P(Oidc, AdmitsOnlyInvitedStaff) {
  const Party staff = cloud.new_browser(api::Listener::operator_);
  EXPECT_EQ(sign_in(staff), "/sign-in?error=oidc_no_account");
  must(cloud.admin.fetch("POST", "/operator/v1/invitations",
                         R"({"email": "person@example.com", "access": {"role": "finance"}})"));
  EXPECT_EQ(sign_in(staff), "/usage");
  EXPECT_EQ(staff.get<protocol::Session>("/operator/v1/session").access.role,
            protocol::Role::finance);
  EXPECT_EQ(sign_in(staff, {{"sub", R"("2")"}}), "/sign-in?error=oidc_no_account");
}

}  // namespace

}  // namespace sublet
