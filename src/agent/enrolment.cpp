#include "agent/enrolment.hpp"

#include "base/log.hpp"
#include "host/files.hpp"

namespace sublet::agent {
namespace {

host::Path file_of(const Settings& settings) { return host::Path(settings.data) / "identity.json"; }

net::ClientSettings route_to(const Settings& settings, const Endpoint& server) {
  return {.base_url = fmt::format("https://{}", protocol::kAgentListenerName),
          .connect_to = settings.server.value_or(server)};
}

Result<std::string> pinned_authority(const Settings& settings,
                                     const protocol::Invitation& invitation) {
  net::ClientSettings route = route_to(settings, invitation.server);
  route.unverified = true;
  protocol::ApiClient stranger(route, "", 3);
  std::string certificate =
      TRY(stranger.get<protocol::Authority>("/agent/v1/authority")).certificate;
  if (crypto::sha256_hex(certificate) == invitation.authority_sha256) return certificate;
  return fail(ErrorKind::forbidden, "untrusted_server",
              "the server at {} is not the one that made this token, so the token was not sent",
              *route.connect_to);
}

std::string certificate_of(const Identity& identity) {
  const std::scoped_lock lock(identity.renewed->mutex);
  return identity.renewed->certificate.empty() ? identity.credential.certificate
                                               : identity.renewed->certificate;
}

// A node that its server still knows must not take a second identity and strand its leases.
Result<> check_may_rejoin(const Settings& settings, const Identity& old) {
  const auto desired = connect(settings, old, 10s).get<protocol::Desired>("/agent/v1/desired");
  const std::string code = desired ? "" : desired.error().code;
  if (code == "unknown_node" || code == "untrusted_server" || code == "revoked_certificate" ||
      net::expiry_of(old.credential.certificate).value_or(Time::max()) < SystemClock().now())
    return {};
  return fail(
      ErrorKind::conflict, "already_joined",
      "this machine has already joined as {}. Run `sublet agent` with no token; or, to join "
      "afresh, first remove the node from its server or delete {}",
      old.name, file_of(settings).native());
}

}  // namespace

Result<std::optional<Identity>> saved_identity(const Settings& settings) {
  if (!host::exists(file_of(settings))) return std::nullopt;
  return TRY(host::read_json<Identity>(file_of(settings)));
}

Result<Identity> join(const Settings& settings, const protocol::Invitation& invitation) {
  const std::string token_digest = crypto::sha256_hex(invitation.secret);
  if (const auto old = TRY(saved_identity(settings))) {
    if (old->token_digest == token_digest) return *old;
    TRY(check_may_rejoin(settings, *old));
  }
  // Saved first, so that an attempt whose reply is lost can be repeated with the same key.
  TRY(host::make_folder(settings.data, 0711));
  const host::Path pending = host::Path(settings.data) / "joining.key";
  if (!host::exists(pending)) TRY(host::write_file(pending, TRY(net::make_key())));
  const std::string key = TRY(host::read_file(pending));

  net::ClientSettings route = route_to(settings, invitation.server);
  route.authority = TRY(pinned_authority(settings, invitation));
  const protocol::JoinRequest request{invitation.secret, hostname(),
                                      TRY(net::make_signing_request(key))};
  const auto reply = TRY(protocol::ApiClient(route, "", 3)
                             .send<protocol::JoinReply>("POST", "/agent/v1/join", request));
  Identity identity{
      reply.node,  reply.name, *route.connect_to, route.authority, {reply.certificate, key},
      token_digest};
  TRY(host::write_file(file_of(settings), json::print(identity)));
  TRY(host::remove_tree(pending));
  return identity;
}

Result<Duration> renew_if_due(const Settings& settings, const Identity& identity, Time now,
                              const std::stop_token& stop) {
  if (net::is_due_for_renewal(certificate_of(identity), now)) {
    const protocol::CertificateRequest request{
        TRY(net::make_signing_request(identity.credential.key))};
    Identity next = identity;
    next.credential.certificate =
        TRY(connect(settings, identity, 20s)
                .send<protocol::JoinReply>("POST", "/agent/v1/certificate", request, stop))
            .certificate;
    TRY(host::write_file(file_of(settings), json::print(next)));
    log::info("certificate renewed");
    const std::scoped_lock lock(identity.renewed->mutex);
    identity.renewed->certificate = next.credential.certificate;
  }
  return std::clamp<Duration>((TRY(net::expiry_of(certificate_of(identity))) - now) / 10, 1s, 1h);
}

net::ClientSettings route_of(const Settings& settings, const Identity& identity, Duration timeout) {
  net::ClientSettings route = route_to(settings, identity.server);
  route.authority = identity.authority;
  route.credential = {certificate_of(identity), identity.credential.key};
  route.timeout = timeout;
  route.prepare = [identity](net::ClientSettings& next) {
    next.credential->certificate = certificate_of(identity);
  };
  return route;
}

protocol::ApiClient connect(const Settings& settings, const Identity& identity, Duration timeout) {
  return {route_of(settings, identity, timeout), ""};
}

std::string hostname() { return host::read_value("/proc/sys/kernel/hostname"); }

}  // namespace sublet::agent
