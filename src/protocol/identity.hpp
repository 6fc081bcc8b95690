// Organisations, projects, API keys and SSH keys on the wire.
#pragma once

#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

struct Quota {
  int64_t gpus = 8;
  int64_t leases = 32;

  static constexpr Note kNotes[] = {{"gpus", "The most GPUs that its leases may hold at once."},
                                    {"leases", "The most leases at once, stopped ones included."}};
};
SUBLET_RECORD(Quota, gpus, leases)

struct Organisation {
  OrgId id;
  std::string name;
  Quota quota;
  Time created_at;
};
SUBLET_RECORD(Organisation, id, name, quota, created_at)

struct NewOrganisation {
  std::string name;
  std::optional<Quota> quota;
};
SUBLET_RECORD(NewOrganisation, name, quota)

struct QuotaChange {
  std::optional<int64_t> gpus;
  std::optional<int64_t> leases;
};
SUBLET_RECORD(QuotaChange, gpus, leases)

struct Project {
  ProjectId id;
  OrgId org;
  std::string name;
  std::optional<int64_t> gpu_quota;
  Time created_at;
};
SUBLET_RECORD(Project, id, org, name, gpu_quota, created_at)

struct NewProject {
  std::string name;
  std::optional<int64_t> gpu_quota;
};
SUBLET_RECORD(NewProject, name, gpu_quota)

struct ProjectQuota {
  std::optional<int64_t> gpu_quota;

  static constexpr Note kNotes[] = {{"gpu_quota", "Null leaves only the organisation's quota."}};
};
SUBLET_RECORD(ProjectQuota, gpu_quota)

struct ApiKey {
  ApiKeyId id;
  std::string name;
  std::optional<OrgId> org;
  std::optional<ProjectId> project;
  std::string hint;
  Time created_at;
  Time expires_at;
  std::optional<std::string> secret;

  static constexpr Note kNotes[] = {{"org", "Null for an operator key."},
                                    {"hint", "The last characters of the key."},
                                    {"secret", "The key itself, shown only when it is made."}};
};
SUBLET_RECORD(ApiKey, id, name, org, project, hint, created_at, expires_at, secret)

struct NewApiKey {
  std::string name;
  std::optional<std::string> project;
  std::optional<Duration> expires_in;

  static constexpr Note kNotes[] = {
      {"project", "Confines a tenant key to one project, by id or name."},
      {"expires_in", "Such as `12h` or `30d`: 90 days unless given, and 730 at most."}};
};
SUBLET_RECORD(NewApiKey, name, project, expires_in)

struct SshKey {
  SshKeyId id;
  OrgId org;
  std::optional<ProjectId> project;
  std::optional<LeaseId> lease;
  std::string name;
  std::string public_key;
  std::string fingerprint;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"project", "If set, the key opens only this project's pods."},
      {"lease", "Set for a key that came with an order; it opens only that pod."}};
};
SUBLET_RECORD(SshKey, id, org, project, lease, name, public_key, fingerprint, created_at)

struct NewSshKey {
  std::string public_key;
  std::optional<std::string> name;
  std::optional<std::string> project;
};
SUBLET_RECORD(NewSshKey, public_key, name, project)

struct Account {
  Organisation organisation;
  std::optional<ProjectId> project;
  Time key_expires_at;

  static constexpr Note kNotes[] = {{"project", "Set if the key is confined to one project."}};
};
SUBLET_RECORD(Account, organisation, project, key_expires_at)

}  // namespace sublet::protocol
