// The user's side of SSH: which key goes with an order, and how to call ssh for a lease.
#pragma once

#include "cli/session.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {

// Checked here, so that a private key never leaves the machine.
Result<std::string> read_public_keys(const std::string& path);

// The file named, or the user's usual key. With neither, and no key saved on the server, a key
// is made for Sublet.
Result<std::optional<std::string>> choose_key_file(Api& api,
                                                   const std::optional<std::string>& named);
// So that `sublet ssh` finds the private half of a key that ssh would not look for.
void remember_key(const LeaseId& lease, const host::Path& public_key_file);
void forget_key(const LeaseId& lease);

std::string ssh_command(const protocol::Lease& lease);
// Becomes ssh, with the pod's host key pinned.
Result<> exec_ssh(const protocol::Lease& lease, const std::vector<std::string>& more);

}  // namespace sublet::cli
