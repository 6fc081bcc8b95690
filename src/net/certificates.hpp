// X.509 keys and certificates, as PEM text, for the deployment's own authority.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/shape.hpp"
#include "base/time.hpp"

namespace sublet::net {

struct Credential {
  std::string certificate;
  std::string key;
};
SUBLET_RECORD(Credential, certificate, key)

// A peer is both a server and a client.
enum class Purpose { authority, server, client, peer };

struct Subject {
  std::string name;
  Purpose purpose = Purpose::client;
  std::vector<std::string> hosts;  // The DNS names and addresses that a server answers to.
  std::string group;               // Its organisation, which Kubernetes takes for a group.
  std::optional<Duration> life;    // Ten years unless given, or twenty for an authority.
};

// A new P-256 private key.
Result<std::string> make_key();
Result<std::string> public_half_of(std::string_view key);
// Its public point, uncompressed.
Result<std::string> public_point_of(std::string_view key);
// Proves possession of a key to the authority that is to certify it.
Result<std::string> make_signing_request(std::string_view key);
// The SHA-256 of the public key in a request whose signature holds.
Result<std::string> requested_key_digest(std::string_view request);

// Whether a third of its life has passed, or it cannot be read.
bool is_due_for_renewal(std::string_view certificate, Time now);
Result<Time> expiry_of(std::string_view certificate);

Result<Credential> make_authority(std::string_view name, Time now);
// Takes only the public key from the request.
Result<std::string> certify(const Credential& authority, std::string_view request,
                            const Subject& subject, Time now);
Result<Credential> make_credential(const Credential& authority, const Subject& subject, Time now);

}  // namespace sublet::net
