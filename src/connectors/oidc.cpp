#include "connectors/oidc.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include "base/json.hpp"
#include "base/text.hpp"
#include "net/http_client.hpp"
#include "net/url.hpp"

namespace sublet::connectors {
namespace {

struct Discovery {
  std::string issuer;
  std::string authorization_endpoint;
  std::string token_endpoint;
  std::string userinfo_endpoint;
  std::vector<std::string> token_endpoint_auth_methods_supported;
};
SUBLET_RECORD(Discovery, issuer, authorization_endpoint, token_endpoint, userinfo_endpoint,
              token_endpoint_auth_methods_supported)

struct Tokens {
  std::string id_token;
  std::string access_token;
};
SUBLET_RECORD(Tokens, id_token, access_token)

struct Claims {
  std::string iss;
  std::string sub;
  RawJson aud;  // One string, or a list.
  int64_t exp = 0;
  std::string nonce;
  std::string email;
  RawJson email_verified;  // Some providers quote it.
  std::string name;
};
SUBLET_RECORD(Claims, iss, sub, aud, exp, nonce, email, email_verified, name)

std::unexpected<Error> refuse(std::string_view why) {
  return fail(ErrorKind::unauthenticated, "oidc_failed", "{}", why);
}

Result<> check_endpoint(const std::string& address) {
  const net::Url url = TRY(net::Url::parse_http(address));
  if (url.scheme == "https" || is_loopback(url.host)) return {};
  return invalid("{} must use https", text::printable(address));
}

template <class Reply>
Result<Reply> call(const std::string& url, const net::Request& request) {
  TRY(check_endpoint(url));
  // Strangers can cause these calls, so a slow provider must not hold every worker.
  constexpr int kMostAtOnce = 3;
  static std::atomic<int> under_way = 0;
  const Result<net::Response> answer =
      ++under_way > kMostAtOnce
          ? fail(ErrorKind::unavailable, "busy", "{} calls to the provider are under way",
                 kMostAtOnce)
          : net::HttpClient({.base_url = url, .timeout = 10s, .most_body_bytes = kMiB})
                .send(request);
  --under_way;
  const net::Response response = TRY(answer);
  if (response.status != 200) {
    return refuse(
        fmt::format("{} answered {}: {}", url, response.status, text::printable(response.body)));
  }
  return about(url, json::parse<Reply>(response.body, json::Reading::foreign));
}

Result<Discovery> fetch_discovery(const OidcSettings& settings) {
  const std::string base = settings.issuer.substr(0, settings.issuer.find_last_not_of('/') + 1);
  Discovery provider =
      TRY(call<Discovery>(base + "/.well-known/openid-configuration", {.method = "GET"}));
  if (provider.issuer == settings.issuer) return provider;
  return refuse(fmt::format("the provider calls itself {}; set `issuer` to exactly that",
                            text::printable(provider.issuer)));
}

Result<Discovery> discover(const OidcSettings& settings) {
  static std::mutex mutex;
  static std::map<std::string, std::pair<Duration, Discovery>> good_until;
  std::unique_lock lock(mutex);
  if (const auto& [time, known] = good_until[settings.issuer]; monotonic_now() < time) return known;
  lock.unlock();
  Discovery provider = TRY(fetch_discovery(settings));
  lock.lock();
  good_until[settings.issuer] = {monotonic_now() + 5min, provider};
  return provider;
}

Result<Tokens> exchange(const OidcSettings& settings, const Discovery& provider, net::Form form) {
  net::Request request{.method = "POST",
                       .headers = {{"content-type", "application/x-www-form-urlencoded"}}};
  const auto& methods = provider.token_endpoint_auth_methods_supported;
  if (!settings.client_secret.empty() &&
      (methods.empty() || std::ranges::count(methods, "client_secret_basic") > 0)) {
    request.headers["authorization"] =
        "Basic " + crypto::to_base64(net::percent_encode(settings.client_id) + ":" +
                                     net::percent_encode(settings.client_secret));
  } else {
    form["client_id"] = settings.client_id;
    if (!settings.client_secret.empty()) form["client_secret"] = settings.client_secret;
  }
  request.body = net::encode(form);
  return call<Tokens>(provider.token_endpoint, request);
}

// The token has come straight from the provider over TLS, which OpenID Connect Core 3.1.3.7 accepts
// in place of its signature. That would not hold for a token that had passed through a browser.
Result<Claims> read_id_token(const OidcSettings& settings, const OidcAttempt& attempt,
                             std::string_view token, Time now) {
  const auto parts = text::split(token, '.');
  const auto payload =
      parts.size() == 3 ? crypto::from_base64(parts[1], crypto::Base64::url) : std::nullopt;
  if (!payload) return refuse("the provider gave no ID token that can be read");
  Claims claims = TRY(json::parse<Claims>(*payload, json::Reading::foreign));
  const std::string audience = json::quote(settings.client_id);
  if (claims.iss != settings.issuer || claims.sub.empty())
    return refuse("the ID token is from another issuer");
  if (claims.aud.text != audience && claims.aud.text != "[" + audience + "]")
    return refuse("the ID token is for another client");
  if (claims.nonce != attempt.nonce) return refuse("the ID token is from another sign-in");
  if (claims.exp < (now - 1min).time_since_epoch() / 1s) return refuse("the ID token has expired");
  return claims;
}

}  // namespace

Result<> check(const OidcSettings& settings) {
  if (settings.client_id.empty())
    return invalid("client_id: give the one that the provider issued");
  return about("issuer", check_endpoint(settings.issuer));
}

Result<std::string> authorisation_url(const OidcSettings& settings, const std::string& redirect_uri,
                                      const OidcAttempt& attempt) {
  const std::string endpoint = TRY(discover(settings)).authorization_endpoint;
  TRY(check_endpoint(endpoint));
  return endpoint + (endpoint.contains('?') ? "&" : "?") +
         net::encode({{"response_type", "code"},
                      {"client_id", settings.client_id},
                      {"redirect_uri", redirect_uri},
                      {"scope", "openid email profile"},
                      {"state", attempt.state},
                      {"nonce", attempt.nonce},
                      {"code_challenge",
                       crypto::to_base64(crypto::sha256(attempt.verifier), crypto::Base64::url)},
                      {"code_challenge_method", "S256"}});
}

Result<OidcPerson> redeem_code(const OidcSettings& settings, const std::string& redirect_uri,
                               const OidcAttempt& attempt, const std::string& code, Time now) {
  const Discovery provider = TRY(discover(settings));
  const Tokens tokens = TRY(exchange(settings, provider,
                                     {{"grant_type", "authorization_code"},
                                      {"code", code},
                                      {"redirect_uri", redirect_uri},
                                      {"code_verifier", attempt.verifier}}));
  Claims claims = TRY(read_id_token(settings, attempt, tokens.id_token, now));
  if ((claims.email.empty() || claims.email_verified.text == "null") &&
      !provider.userinfo_endpoint.empty()) {
    const Claims more = TRY(call<Claims>(
        provider.userinfo_endpoint,
        {.method = "GET", .headers = {{"authorization", "Bearer " + tokens.access_token}}}));
    if (more.sub != claims.sub) return refuse("the provider described another person");
    claims = more;
  }
  const bool verified =
      claims.email_verified.text == "true" || claims.email_verified.text == R"("true")";
  return OidcPerson{settings.issuer + " " + claims.sub,
                    verified ? std::optional(claims.email) : std::nullopt, claims.name};
}

}  // namespace sublet::connectors
