#include "connectors/ssh.hpp"

#include "base/crypto.hpp"
#include "host/process.hpp"
#include "net/certificates.hpp"

namespace sublet::connectors::ssh {

Result<std::string> public_key_of(std::string_view private_key) {
  constexpr std::string_view kType = "ecdsa-sha2-nistp256";
  std::string blob;
  for (const std::string& part :
       {std::string(kType), std::string("nistp256"), TRY(net::public_point_of(private_key))})
    blob.append(3, '\0').append(1, static_cast<char>(part.size())).append(part);
  return fmt::format("{} {}", kType, crypto::to_base64(blob));
}

bool shows_key(const Endpoint& server, std::string_view public_key) {
  const auto scan = host::execute({.arguments = {"ssh-keyscan", "-T", "10", "-t", "ecdsa", "-p",
                                                 std::to_string(server.port), server.host},
                                   .timeout = 20s});
  return scan && scan->output.contains(public_key);
}

}  // namespace sublet::connectors::ssh
