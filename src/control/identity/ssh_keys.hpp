// The SSH keys that open an organisation's pods.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/identity/public_keys.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::SshKey> = "ssh_keys";

namespace sublet::control::identity {

using protocol::SshKey;

// Adding a key that is already there returns it.
Result<SshKey> add_ssh_key(Tx& tx, const Tenant& tenant, const protocol::NewSshKey& request);
// Also removes the copies of the key that came with orders, so that it stops working everywhere.
Result<SshKey> remove_ssh_key(Tx& tx, const Tenant& tenant, std::string_view id);
Result<store::PageOf<SshKey>> ssh_keys(Tx& tx, const Tenant& tenant,
                                       const store::PageRequest& page);

Result<> add_lease_keys(Tx& tx, const Project& project, const LeaseId& lease,
                        std::span<const PublicKey> keys);
Result<> remove_lease_keys(Tx& tx, const OrgId& org, const LeaseId& lease);
Result<std::vector<std::string>> authorized_keys(Tx& tx, const OrgId& org, const ProjectId& project,
                                                 const LeaseId& lease, bool with_saved = true);

}  // namespace sublet::control::identity
