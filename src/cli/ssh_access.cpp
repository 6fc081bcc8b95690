#include "cli/ssh_access.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/printing.hpp"
#include "control/identity/public_keys.hpp"
#include "host/process.hpp"
#include "protocol/identity.hpp"

namespace sublet::cli {
namespace {

using host::Path;

Path folder_of(const LeaseId& lease) { return own_folder() / "leases" / lease.text(); }

// The private key that was ordered with, or else the one that was made for Sublet.
Path identity_of(const LeaseId& lease) {
  const Path remembered = host::resolve(folder_of(lease) / "identity");
  return remembered.empty() ? host::resolve(own_folder() / "id_ed25519") : remembered;
}

std::string shell_word(const std::string& word) {
  if (text::is_word(word, "/._-")) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Result<std::string> read_public_keys(const std::string& path) {
  const auto keys = control::identity::parse_public_keys(TRY(read_input(path)));
  if (!keys && keys.error().code == "private_key") {
    return invalid("{0} is a PRIVATE key, so it was not sent. Give the public key, usually {0}.pub",
                   path);
  }
  std::string lines;
  for (const auto& key : TRY(about(path, keys)))
    lines += fmt::format("{} {}\n", key.line, key.comment);
  return lines;
}

Result<std::optional<std::string>> choose_key_file(Api& api,
                                                   const std::optional<std::string>& named) {
  if (named) return named;
  const Path own = own_folder() / "id_ed25519";
  for (const Path& key : {home_folder() / ".ssh/id_ed25519", home_folder() / ".ssh/id_ecdsa",
                          home_folder() / ".ssh/id_rsa", own}) {
    if (host::exists(key.native() + ".pub")) return key.native() + ".pub";
  }
  const auto saved = TRY(api.list<protocol::SshKey>("/v1/ssh-keys")).items;
  if (std::ranges::any_of(saved, [](const protocol::SshKey& key) { return !key.lease; }))
    return std::nullopt;
  TRY(host::make_folder(own_folder()));
  TRY(host::run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "sublet", "-f", own}));
  tell(fmt::format("You had no SSH key, so one was made: {}", own.native()));
  return own.native() + ".pub";
}

void remember_key(const LeaseId& lease, const Path& public_key_file) {
  const Path identity = host::resolve(Path(public_key_file).replace_extension());
  if (public_key_file.extension() != ".pub" || identity.empty() ||
      !host::make_folder(folder_of(lease)))
    return;
  (void)host::make_symlink(identity, folder_of(lease) / "identity");
}

void forget_key(const LeaseId& lease) { (void)host::remove_tree(folder_of(lease)); }

std::string ssh_command(const protocol::Lease& lease) {
  const Path identity = identity_of(lease.id);
  if (identity.empty()) return lease.ssh->command;
  return fmt::format("ssh -i {}{}", shell_word(identity), lease.ssh->command.substr(3));
}

Result<> exec_ssh(const protocol::Lease& lease, const std::vector<std::string>& more) {
  const protocol::SshAccess& ssh = *lease.ssh;
  TRY(check_host(ssh.host));
  const Path known_hosts = folder_of(lease.id) / "known_hosts";
  const std::string entry = fmt::format("{} {}", lease.id, text::printable(ssh.host_key));
  TRY(host::make_folder(folder_of(lease.id)));
  if (host::read_value(known_hosts) != entry) {
    // Two of these may race, and either will do.
    const Result<> written = host::write_file(known_hosts, entry + "\n", {.durable = false});
    if (host::read_value(known_hosts) != entry) TRY(written);
  }
  std::vector<std::string> words{"ssh",
                                 "-p" + std::to_string(ssh.port),
                                 "-l" + ssh.user,
                                 "-oHostKeyAlias=" + lease.id.text(),
                                 fmt::format("-oUserKnownHostsFile=\"{}\"", known_hosts.native()),
                                 "-oStrictHostKeyChecking=yes"};
  if (const Path identity = identity_of(lease.id); !identity.empty())
    words.push_back("-i" + identity.native());
  words.push_back(ssh.host);
  words.insert(words.end(), more.begin(), more.end());
  return host::become(words);
}

}  // namespace sublet::cli
