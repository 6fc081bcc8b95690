#include "control/identity/ssh_keys.hpp"

#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

constexpr size_t kMostSavedKeys = 200;

SshKey record_of(Tx& tx, const OrgId& org, const PublicKey& key) {
  return {.id = tx.new_id<SshKeyId>(),
          .org = org,
          .name = key.comment.empty() ? "unnamed" : key.comment,
          .public_key = key.line,
          .fingerprint = key.fingerprint,
          .created_at = tx.now()};
}

}  // namespace

Result<SshKey> add_ssh_key(Tx& tx, const Tenant& tenant, const protocol::NewSshKey& request) {
  const auto keys = TRY(about("public_key", parse_public_keys(request.public_key)));
  if (keys.size() > 1)
    return invalid("public_key: there are {} keys; add one at a time", keys.size());
  SshKey key = record_of(tx, tenant.org, keys.front());
  key.name = request.name.value_or(key.name);
  TRY(about("name", check_label(key.name)));
  if (request.project || tenant.projects)
    key.project = TRY(project(tx, tenant, request.project)).id;
  TRY(lock(tx, tenant.org));
  const auto saved = TRY(tx.all<SshKey>("WHERE org = ? AND lease IS NULL", tenant.org));
  for (const SshKey& other : saved) {
    if (other.fingerprint == key.fingerprint && other.project == key.project) return other;
  }
  if (saved.size() >= kMostSavedKeys) {
    return fail(ErrorKind::conflict, "limit_reached",
                "there are already {} SSH keys; remove one first", kMostSavedKeys);
  }
  TRY(tx.insert(key));
  return key;
}

Result<SshKey> remove_ssh_key(Tx& tx, const Tenant& tenant, std::string_view id) {
  TRY(lock(tx, tenant.org));
  const auto key = TRY(tx.find<SshKey>("WHERE org = ? AND id = ?", tenant.org, id));
  if (!key || !tenant.covers(key->project)) {
    return not_found("there is no SSH key \"{}\"", text::printable(id));
  }
  for (const SshKey& copy :
       TRY(tx.all<SshKey>("WHERE org = ? AND fingerprint = ?", tenant.org, key->fingerprint))) {
    if (tenant.covers(copy.project)) TRY(tx.execute("DELETE FROM ssh_keys WHERE id = ?", copy.id));
  }
  return *key;
}

Result<store::PageOf<SshKey>> ssh_keys(Tx& tx, const Tenant& tenant,
                                       const store::PageRequest& page) {
  return store::page<SshKey>(tx, page, tenant.rows());
}

Result<> add_lease_keys(Tx& tx, const Project& project, const LeaseId& lease,
                        std::span<const PublicKey> keys) {
  for (const PublicKey& key : keys) {
    SshKey record = record_of(tx, project.org, key);
    record.project = project.id;
    record.lease = lease;
    TRY(tx.insert(record));
  }
  return {};
}

Result<> remove_lease_keys(Tx& tx, const OrgId& org, const LeaseId& lease) {
  TRY(tx.execute("DELETE FROM ssh_keys WHERE org = ? AND lease = ?", org, lease));
  return {};
}

Result<std::vector<std::string>> authorized_keys(Tx& tx, const OrgId& org, const ProjectId& project,
                                                 const LeaseId& lease, bool with_saved) {
  return tx.select<std::string>(
      "SELECT public_key FROM ssh_keys WHERE org = ? AND lease = ? UNION SELECT public_key FROM "
      "ssh_keys WHERE org = ? AND lease IS NULL AND (project IS NULL OR project = ?) "
      "ORDER BY public_key",
      org, lease, with_saved ? org : OrgId(), project);
}

}  // namespace sublet::control::identity
