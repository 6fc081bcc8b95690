// Signing up, signing in, and keeping an account.
#include "base/passwords.hpp"
#include "protocol/storefront.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::Code;
using protocol::Nothing;
using protocol::Role;
using protocol::Session;

const std::string kEmail = "new@example.com";

class Accounts : public CloudTest {
 public:
  static Result<Nothing> sign_up(const Party& browser, const std::string& email = kEmail,
                                 const std::string& password = kPassword) {
    return browser.send<Nothing>(
        "POST", "/v1/sign-ups",
        protocol::SignUp{email, "Name", password, "Lab " + password.substr(0, 3)});
  }
  Result<Session> verify(const Party& browser, std::optional<std::string> password = {}) {
    return browser.send<Session>(
        "POST", "/v1/sign-ups/verify",
        protocol::Verification{cloud.mailed_token(kEmail), std::move(password)});
  }
  static Result<Session> sign_in(const Party& browser, const std::string& password = kPassword,
                                 const std::string& email = kEmail) {
    return browser.send<Session>("POST", "/v1/session", protocol::SignIn{email, password});
  }
  static bool is_signed_in(const Party& browser) {
    return browser.fetch("GET", "/v1/me/sessions").has_value();
  }
  Party owner() { return cloud.add_person(alice, kEmail, {Role::owner}); }

  // What an authenticator app would show.
  std::string code_for(std::string_view base32) const {
    std::string secret;
    unsigned bits = 0;
    for (int held = 0; const char digit : base32) {
      bits = bits << 5 | std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567").find(digit);
      held += 5;
      if (held >= 8) secret += static_cast<char>(bits >> (held -= 8));
    }
    return crypto::totp_code(secret, cloud.clock.now().time_since_epoch() / 30s);
  }

  Party visitor = cloud.new_browser();
};
ON_BOTH_DATABASES(Accounts);

TEST_P(Accounts, ASignUpIsNothingUntilVerifiedAndThenWaitsForApprovalWithLowLimits) {
  must(sign_up(visitor, "  New@Example.COM "));
  EXPECT_THAT(refusal(sign_in(visitor)), HasSubstr("wrong_password"));
  const Session session = must(verify(visitor));
  EXPECT_EQ(session.user->email, kEmail);
  EXPECT_EQ(session.access.role, Role::owner);
  EXPECT_THAT(refusal(verify(visitor)), HasSubstr("dead_link"));
  visitor.org = session.organisation->id;
  cloud.add_credit(visitor, "100");
  EXPECT_THAT(refusal(cloud.place(visitor)), HasSubstr("403 organisation_pending"));
  must(
      cloud.admin.fetch("POST", fmt::format("/operator/v1/organisations/{}/approve", visitor.org)));
  EXPECT_THAT(refusal(cloud.place(visitor, Cloud::order(3))), HasSubstr("quota"));
  cloud.launch(visitor, Cloud::order(2));
  must(sign_in(cloud.new_browser(), kPassword, "NEW@example.com "));
}

TEST_P(Accounts, PasswordsAreStoredAsArgon2idAndSecretsNotAtAll) {
  const Party person = owner();
  must(visitor.send<Nothing>("POST", "/v1/password-resets", protocol::ResetRequest{kEmail}));
  const std::string stored = must(cloud.database().read([](Tx& tx) {
    return tx.value<std::string>(
        "SELECT password_hash || digest || payload || tokens.id FROM users, sessions, tokens");
  }));
  EXPECT_THAT(stored, testing::StartsWith("$argon2id$"));
  EXPECT_THAT(stored, Not(HasSubstr(person.browser->cookies.at("__Host-sublet_session"))));
  EXPECT_THAT(stored, Not(HasSubstr(cloud.mailed_token(kEmail))));
}

TEST_P(Accounts, AStrangersSignUpCannotChooseSomeoneElsesPassword) {
  must(sign_up(cloud.new_browser(), kEmail, "the stranger's password"));
  EXPECT_THAT(refusal(verify(visitor)), HasSubstr("password_needed"));
  EXPECT_THAT(refusal(verify(visitor, kPassword)), HasSubstr("wrong_password"));
  must(verify(visitor, "the stranger's password"));
}

TEST_P(Accounts, NoReplySaysWhetherAnAddressHasAnAccount) {
  owner();
  EXPECT_EQ(refusal(sign_in(visitor, "a wrong password")),
            refusal(sign_in(visitor, "a wrong password", "nobody@example.com")));
  must(sign_up(visitor));
  EXPECT_EQ(cloud.mail_to(kEmail).back().subject, "You already have an account");
  must(visitor.send<Nothing>("POST", "/v1/password-resets",
                             protocol::ResetRequest{"nobody@example.com"}));
  EXPECT_THAT(cloud.mail_to("nobody@example.com"), IsEmpty());
}

TEST_P(Accounts, SignUpFollowsTheOperatorsPolicyAndTerms) {
  EXPECT_THAT(refusal(sign_up(visitor, "not an address")), HasSubstr("email: "));
  EXPECT_THAT(refusal(sign_up(visitor, kEmail, "short")), HasSubstr("password: "));
  must(cloud.admin.fetch("PUT", "/operator/v1/brand",
                         R"({"name": "Cloud", "colour": "#112233", "terms": "Be good."})"));
  EXPECT_THAT(refusal(sign_up(visitor)), HasSubstr("accept_terms: "));
  must(cloud.admin.send<protocol::SignUpPolicy>(
      "PUT", "/operator/v1/sign-up-policy", protocol::SignUpPolicy{protocol::SignUpMode::closed}));
  EXPECT_THAT(refusal(sign_up(visitor)), HasSubstr("sign_up_closed"));
}

TEST_P(Accounts, GuessesAreThrottledWithoutLockingTheOwnerOutElsewhere) {
  owner();
  for (int guess = 0; guess < 5; ++guess)
    EXPECT_THAT(refusal(sign_in(visitor, "a wrong password")), HasSubstr("wrong_password"));
  cloud.restart_server();
  EXPECT_THAT(refusal(sign_in(visitor)), HasSubstr("429 too_many_attempts"));
  Party at_home = cloud.new_browser();
  at_home.address = "192.0.2.8";
  must(sign_in(at_home));
  cloud.clock.advance(15min);
  must(sign_in(visitor));
}

TEST_P(Accounts, StrangersCannotFloodAnAddressWithMail) {
  owner();
  const auto ask = [&] {
    return visitor.send<Nothing>("POST", "/v1/password-resets", protocol::ResetRequest{kEmail});
  };
  for (int count = 0; count < 5; ++count) must(ask());
  EXPECT_THAT(refusal(ask()), HasSubstr("too_many_attempts"));
}

TEST_P(Accounts, AResetWorksOnceForAnHourAndSignsOutEverywhere) {
  const Party old = owner();
  const auto reset = [&] {
    return visitor.send<Nothing>(
        "POST", "/v1/password-resets/complete",
        protocol::PasswordReset{cloud.mailed_token(kEmail), "another password"});
  };
  must(visitor.send<Nothing>("POST", "/v1/password-resets", protocol::ResetRequest{kEmail}));
  cloud.clock.advance(1h);
  EXPECT_THAT(refusal(reset()), HasSubstr("dead_link"));
  must(visitor.send<Nothing>("POST", "/v1/password-resets", protocol::ResetRequest{kEmail}));
  EXPECT_TRUE(is_signed_in(old));
  must(reset());
  EXPECT_FALSE(is_signed_in(old));
  EXPECT_THAT(refusal(reset()), HasSubstr("dead_link"));
  EXPECT_THAT(refusal(sign_in(visitor)), HasSubstr("wrong_password"));
  must(sign_in(visitor, "another password"));
}

TEST_P(Accounts, WithTotpAPasswordAloneOpensNothingAndEachCodeWorksOnce) {
  const Party person = owner();
  EXPECT_THAT(refusal(person.fetch("POST", "/v1/me/totp")), HasSubstr("current_password: "));
  const std::string secret = must(person.send<protocol::TotpSecret>(
                                      "POST", "/v1/me/totp", protocol::TotpRequest{kPassword}))
                                 .secret;
  const auto recovery = must(person.send<protocol::RecoveryCodes>("POST", "/v1/me/totp/confirm",
                                                                  Code{code_for(secret)}))
                            .codes;
  const auto finish_with = [&](const std::string& code) {
    EXPECT_TRUE(must(sign_in(visitor)).needs_code);
    EXPECT_THAT(refusal(visitor.fetch("GET", "/v1/leases")), HasSubstr("401"));
    EXPECT_FALSE(is_signed_in(visitor));
    return refusal(visitor.send<Session>("POST", "/v1/session/code", Code{code}));
  };
  EXPECT_THAT(finish_with(code_for(secret)), HasSubstr("wrong_code"));
  cloud.clock.advance(30s);
  EXPECT_EQ(finish_with(code_for(secret)), "succeeded");
  EXPECT_TRUE(is_signed_in(visitor));
  EXPECT_EQ(finish_with(recovery.at(9)), "succeeded");
  EXPECT_THAT(finish_with(recovery.at(9)), HasSubstr("wrong_code"));
  for (int guess = 0; guess < 8; ++guess)
    (void)visitor.send<Session>("POST", "/v1/session/code", Code{"x"});
  EXPECT_THAT(finish_with(recovery.at(0)), HasSubstr("too_many_attempts"));
}

TEST_P(Accounts, CookiesAreGuardedAndChangesNeedTheTokenAndTheOrigin) {
  owner();
  const std::string body = json::print(protocol::SignIn{kEmail, kPassword});
  const net::Headers elsewhere{{"origin", "https://80-lease-x.pods.example.net"},
                               {"host", "cloud.example.com"},
                               {"upgrade", "websocket"}};
  EXPECT_THAT(refusal(visitor.fetch("POST", "/v1/session", body, elsewhere)),
              HasSubstr("wrong_origin"));
  const net::Response response =
      visitor.raw("POST", "/v1/session", body, {{"origin", "https://cloud.example.com"}});
  EXPECT_THAT(response.cookies.at("__Host-sublet_session"),
              AllOf(HasSubstr("; HttpOnly"), HasSubstr("; SameSite=Lax"), HasSubstr("; Secure")));
  const std::string path = fmt::format("/v1/leases/{}", cloud.launch(visitor));
  EXPECT_THAT(refusal(visitor.fetch("DELETE", path, "", {{"x-csrf-token", ""}})),
              HasSubstr("stale_csrf_token"));
  EXPECT_THAT(refusal(visitor.fetch("DELETE", path, "", elsewhere)), HasSubstr("wrong_origin"));
  EXPECT_THAT(refusal(visitor.fetch("GET", path + "/terminal", "", elsewhere)),
              HasSubstr("wrong_origin"));
  EXPECT_TRUE(visitor
                  .raw("GET", path + "/terminal", "",
                       {{"origin", "https://cloud.example.com"}, {"upgrade", "websocket"}})
                  .tunnel);
}

TEST_P(Accounts, ASessionEndsWhenSignedOutOrExpired) {
  const Party person = owner();
  must(sign_in(visitor));
  const BrowserState copied = *visitor.browser;
  must(visitor.fetch("DELETE", "/v1/session"));
  *visitor.browser = copied;
  EXPECT_FALSE(is_signed_in(visitor));
  EXPECT_TRUE(is_signed_in(person));
  cloud.clock.advance(14 * 24h);
  EXPECT_FALSE(is_signed_in(person));
}

TEST_P(Accounts, AnInvitationIsForItsAddressAndAStaleTabCannotActInTheWrongOrganisation) {
  const Party person = owner();
  const std::string old_token = person.browser->csrf_token;
  cloud.clock.advance(1s);
  EXPECT_FALSE(
      must(bob.send<protocol::MemberInvitation>(
               "POST", "/v1/invitations", protocol::NewMemberInvitation{kEmail, {Role::member}}))
          .link);
  const protocol::Acceptance acceptance{cloud.mailed_token(kEmail), "Thief", "another password"};
  EXPECT_THAT(refusal(visitor.send<Session>("POST", "/v1/invitations/accept", acceptance)),
              HasSubstr("wrong_account"));
  const Session session = must(person.send<Session>("POST", "/v1/invitations/accept", acceptance));
  EXPECT_EQ(session.organisation->id, bob.org);
  EXPECT_EQ(session.organisations.size(), 2U);
  EXPECT_THAT(refusal(person.fetch("POST", "/v1/leases", json::print(Cloud::order()),
                                   {{"x-csrf-token", old_token}})),
              HasSubstr("stale_csrf_token"));
}

TEST_P(Accounts, OnlyAnOwnerTouchesOwnersAndOneAlwaysRemains) {
  const Party person = owner();
  const std::string path =
      "/v1/members/" +
      alice.get<protocol::Page<protocol::Member>>("/v1/members").items.at(0).id.text();
  EXPECT_THAT(refusal(alice.fetch("DELETE", path)), HasSubstr("only an owner"));
  EXPECT_THAT(refusal(alice.fetch("POST", "/v1/invitations",
                                  R"({"email": "a@example.com", "access": {"role": "owner"}})")),
              HasSubstr("only an owner"));
  EXPECT_THAT(refusal(person.fetch("PUT", path + "/access", R"({"role": "admin"})")),
              HasSubstr("last_owner"));
  must(cloud.add_person(alice, "second@example.com", {Role::owner}).fetch("DELETE", path));
  EXPECT_THAT(refusal(person.fetch("GET", "/v1/leases")), HasSubstr("403"));
}

TEST_P(Accounts, ACommandLineGetsAKeyThatFollowsThePersonsRole) {
  const Party person = cloud.add_person(alice, kEmail, {Role::member});
  Party command{&cloud};
  const auto login = must(
      command.send<protocol::CliLogin>("POST", "/v1/cli-logins", protocol::NewCliLogin{"laptop"}));
  const auto collect = [&](const std::string& secret) {
    return command.send<protocol::CliLoginKey>("POST", "/v1/cli-logins/collect",
                                               protocol::CliLoginSecret{secret});
  };
  EXPECT_FALSE(must(collect(login.secret)).key);
  EXPECT_EQ(must(person.send<protocol::CliLoginRequest>("POST", "/v1/cli-logins/approve",
                                                        Code{login.code}))
                .machine,
            "laptop");
  EXPECT_THAT(refusal(collect(login.code)), HasSubstr("dead_link"));
  command.key = must(collect(login.secret)).key.value();
  EXPECT_THAT(refusal(collect(login.secret)), HasSubstr("dead_link"));
  cloud.launch(command);
  const std::string path =
      "/v1/members/" +
      alice.get<protocol::Page<protocol::Member>>("/v1/members").items.at(0).id.text();
  must(alice.fetch("PUT", path + "/access", R"({"role": "viewer"})"));
  EXPECT_THAT(refusal(cloud.place(command)), HasSubstr("403"));
  must(alice.fetch("DELETE", path));
  EXPECT_THAT(refusal(command.fetch("GET", "/v1/leases")), HasSubstr("401"));
}

TEST_P(Accounts, AnApprovalIsWorthNothingOnceItsSessionHasEnded) {
  const Party person = owner();
  const auto login = must(
      visitor.send<protocol::CliLogin>("POST", "/v1/cli-logins", protocol::NewCliLogin{"laptop"}));
  must(person.send<protocol::CliLoginRequest>("POST", "/v1/cli-logins/approve", Code{login.code}));
  must(person.fetch("DELETE", "/v1/session"));
  EXPECT_THAT(refusal(visitor.send<protocol::CliLoginKey>("POST", "/v1/cli-logins/collect",
                                                          protocol::CliLoginSecret{login.secret})),
              HasSubstr("dead_link"));
}

TEST(Totp, GivesTheCodesOfRfc6238) {
  EXPECT_EQ(crypto::totp_code("12345678901234567890", 59 / 30), "287082");
  EXPECT_EQ(crypto::totp_code("12345678901234567890", 1111111109 / 30), "081804");
  EXPECT_EQ(crypto::to_base32("foobar"), "MZXW6YTBOI");
}

}  // namespace

}  // namespace sublet
