// Organisations, projects, API keys and SSH keys on the wire.
#pragma once

#include "base/ids.hpp"
#include "base/money.hpp"
#include "base/shape.hpp"
#include "protocol/envelope.hpp"
#include "protocol/roles.hpp"
#include "protocol/tokens.hpp"

namespace sublet::protocol {

struct Quota {
  int64_t gpus = 8;
  int64_t leases = 32;
  std::optional<Money> spend_per_hour;

  static constexpr Note kNotes[] = {
      {"gpus", "The most GPUs that its leases may hold at once."},
      {"leases", "The most leases at once, stopped ones included."},
      {"spend_per_hour", "The most that its running leases may cost together. Null sets no cap."}};
};
SUBLET_RECORD(Quota, gpus, leases, spend_per_hour)

SUBLET_ENUM(Standing, pending, active, suspended)

struct Organisation {
  OrgId id;
  std::string name;
  Quota quota;
  Standing standing = Standing::active;
  std::optional<std::string> suspension_reason;
  std::string support_tier = "standard";
  bool may_send_mail = false;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"standing",
       "Only an `active` organisation can run leases. A `pending` one waits for approval."},
      {"may_send_mail", "Whether its pods may connect to ports 25, 465 and 587."}};
};
SUBLET_RECORD(Organisation, id, name, quota, standing, suspension_reason, support_tier,
              may_send_mail, created_at)

struct OrganisationQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<std::string> search;
  std::optional<Standing> standing;

  static constexpr Note kNotes[] = {kAfterNote, kLimitNote, kSearchNote};
};
SUBLET_RECORD(OrganisationQuery, after, limit, newest_first, search, standing)

struct OrganisationChange {
  std::optional<std::string> support_tier;
  std::optional<bool> may_send_mail;
};
SUBLET_RECORD(OrganisationChange, support_tier, may_send_mail)

struct Suspension {
  std::string reason;

  static constexpr Note kNotes[] = {{"reason", "The customer can read it."}};
};
SUBLET_RECORD(Suspension, reason)

struct NewOrganisation {
  std::string name;
  std::optional<Quota> quota;
};
SUBLET_RECORD(NewOrganisation, name, quota)

struct QuotaChange {
  std::optional<int64_t> gpus;
  std::optional<int64_t> leases;
  std::optional<Money> spend_per_hour;
  bool no_spend_cap = false;

  static constexpr Note kNotes[] = {{"no_spend_cap", "Removes the cap on spend per hour."}};
};
SUBLET_RECORD(QuotaChange, gpus, leases, spend_per_hour, no_spend_cap)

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
  Role role{};
  std::optional<UserId> user;
  std::string hint;
  Time created_at;
  Time expires_at;
  std::optional<std::string> secret;
  TokenLimits token_limits;

  static constexpr Note kNotes[] = {
      {"org", "Null for an operator key."},
      {"user", "Set for a key from `sublet login`, which may do whatever that person may."},
      {"hint", "The last characters of the key."},
      {"token_limits", "On its inference requests."},
      {"secret", "The key itself, shown only when it is made."}};
};
SUBLET_RECORD(ApiKey, id, name, org, project, role, user, hint, created_at, expires_at, secret,
              token_limits)

struct NewApiKey {
  std::string name;
  std::optional<std::string> project;
  std::optional<Duration> expires_in;
  std::optional<Role> role;
  std::optional<TokenLimits> token_limits;

  static constexpr Note kNotes[] = {
      {"project", "Confines a tenant key to one project, by id or name."},
      {"expires_in", "Such as `12h` or `30d`: 90 days unless given, and 730 at most."},
      {"role", "`admin` unless given, or `member` with a project. A key cannot be an owner."}};
};
SUBLET_RECORD(NewApiKey, name, project, expires_in, role, token_limits)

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
  std::optional<Time> key_expires_at;
  int64_t eighths_held = 0;
  int64_t leases_held = 0;

  static constexpr Note kNotes[] = {
      {"project", "Set if the key is confined to one project."},
      {"eighths_held", "Of GPUs: what counts against the organisation's quota."}};
};
SUBLET_RECORD(Account, organisation, project, key_expires_at, eighths_held, leases_held)

}  // namespace sublet::protocol
