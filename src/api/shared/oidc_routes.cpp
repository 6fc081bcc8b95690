// Signing in at an OpenID Connect provider. Browsers come here by navigation, so a failure is a
// redirect to the sign-in page.
#include "api/shared/signing_in.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "control/accounts/single_sign_on.hpp"

namespace sublet::api {
namespace {

using namespace control;

constexpr Duration kTimeAtProvider = 10min;

struct Errand {
  connectors::OidcAttempt attempt;
  std::string next;
  Time expires_at;
};
SUBLET_RECORD(Errand, attempt, next, expires_at)

struct OidcAnswer {
  std::optional<std::string> code;
  std::optional<std::string> state;
  std::optional<std::string> error;
};
SUBLET_RECORD(OidcAnswer, code, state, error)

struct Flow {
  Result<std::string> start(Visit& visit, const protocol::OidcStart& request) const {
    const bool own = request.next && net::is_own_path(*request.next);
    std::string sealed;
    const Errand errand = TRY(service.database.read([&](Tx& tx) -> Result<Errand> {
      Errand made{connectors::OidcAttempt::begin(tx.random()), own ? *request.next : "/overview",
                  tx.now() + kTimeAtProvider};
      sealed = service.keys.sealer.seal(json::print(made), tx.random());
      return made;
    }));
    service.cookie(staff, "oidc").set(visit.response, sealed, kTimeAtProvider);
    return connectors::authorisation_url(*service.oidc.of(staff), callback, errand.attempt);
  }

  Result<std::string> finish(Visit& visit, const OidcAnswer& answer) const {
    const net::Cookie cookie = service.cookie(staff, "oidc");
    const auto errand =
        json::parse<Errand>(service.keys.sealer.open(cookie.in(visit.request)).value_or(""));
    cookie.clear(visit.response);
    const Time now = TRY(service.database.read([](Tx& tx) -> Result<Time> { return tx.now(); }));
    if (!errand || errand->expires_at < now || answer.state != errand->attempt.state ||
        !answer.code) {
      return fail(ErrorKind::unauthenticated, "oidc_failed", "{}",
                  text::printable(answer.error.value_or(
                      "this browser did not start the sign-in, or it took too long")));
    }
    const connectors::OidcPerson person = TRY(connectors::redeem_code(
        *service.oidc.of(staff), callback, errand->attempt, *answer.code, now));
    TRY(visit.commit([&](Tx& tx) -> Result<protocol::Session> {
      return sign_in(tx, service, visit, TRY(accounts::user_for(tx, staff, person)));
    }));
    return errand->next;
  }

  template <class Input>
  auto handler(Result<std::string> (Flow::*step)(Visit&, const Input&) const) const {
    return [flow = *this, step](Visit& visit, const Input& input) -> Result<Content> {
      if (!flow.service.oidc.of(flow.staff))
        return not_found("no OpenID Connect provider is set up");
      Result<std::string> location = (flow.*step)(visit, input);
      if (!log::succeeded(location, "sign someone in at the provider")) {
        const Error& error = location.error();
        location = "/sign-in?error=" + (error.code.starts_with("oidc_")        ? error.code
                                        : error.kind == ErrorKind::unavailable ? "oidc_unreachable"
                                                                               : "oidc_failed");
      }
      visit.response.headers["location"] = *location;
      return Content();
    };
  }

  const Service& service;
  bool staff;
  std::string callback;
};

}  // namespace

void add_oidc_routes(Routes& routes, const Service& service) {
  const std::string callback = routes.v1("/oidc/callback");
  const Flow flow{service, routes.for_staff(),
                  service.policy.site.url_for(routes.for_staff()) + callback};
  routes.add("GET", routes.v1("/oidc/start"),
             {"startOidc", "Send a browser to the OpenID Connect provider", Needs::nothing, 303},
             flow.handler(&Flow::start));
  routes.add("GET", callback,
             {"signInWithOidc", "Sign in with OpenID Connect", Needs::nothing, 303, Trace::always},
             flow.handler(&Flow::finish));
}

}  // namespace sublet::api
