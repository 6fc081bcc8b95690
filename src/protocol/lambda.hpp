// The shapes of version 1 of Lambda Cloud's API. What is null is left out when they are written.
#pragma once

#include "base/shape.hpp"

namespace sublet::protocol::lambda {

constexpr std::string_view kRoot = "/lambda/api/v1";

struct Region {
  std::string name;
  std::string description;
};
SUBLET_RECORD(Region, name, description)

struct Specs {
  int64_t vcpus = 0;
  int64_t memory_gib = 0;
  int64_t storage_gib = 0;
  int64_t gpus = 0;
};
SUBLET_RECORD(Specs, vcpus, memory_gib, storage_gib, gpus)

struct InstanceType {
  std::string name;
  std::string description;
  std::string gpu_description;
  int64_t price_cents_per_hour = 0;
  Specs specs;
};
SUBLET_RECORD(InstanceType, name, description, gpu_description, price_cents_per_hour, specs)

struct TypeOnSale {
  InstanceType instance_type;
  std::vector<Region> regions_with_capacity_available;
};
SUBLET_RECORD(TypeOnSale, instance_type, regions_with_capacity_available)

struct Action {
  bool available = false;
  std::optional<std::string> reason_code;
  std::optional<std::string> reason_description;
};
SUBLET_RECORD(Action, available, reason_code, reason_description)

struct Actions {
  Action migrate, rebuild, restart, cold_reboot, terminate;
};
SUBLET_RECORD(Actions, migrate, rebuild, restart, cold_reboot, terminate)

struct LambdaTag {
  std::string key;
  std::string value;
};
SUBLET_RECORD(LambdaTag, key, value)

struct LambdaMount {
  std::string mount_point;
  std::string file_system_id;
};
SUBLET_RECORD(LambdaMount, mount_point, file_system_id)

struct LambdaReference {
  std::optional<std::string> id;
  std::optional<std::string> family;
};
SUBLET_RECORD(LambdaReference, id, family)

struct Instance {
  std::string id;
  std::optional<std::string> name;
  std::optional<std::string> ip;
  std::optional<std::string> private_ip;
  std::string status;
  std::vector<std::string> ssh_key_names;
  std::vector<std::string> file_system_names;
  std::vector<LambdaMount> file_system_mounts;
  Region region;
  InstanceType instance_type;
  std::string hostname;
  Actions actions;
  std::vector<LambdaTag> tags;
  std::vector<LambdaReference> firewall_rulesets;
};
SUBLET_RECORD(Instance, id, name, ip, private_ip, status, ssh_key_names, file_system_names,
              file_system_mounts, region, instance_type, hostname, actions, tags, firewall_rulesets)

struct LambdaLaunch {
  std::string region_name;
  std::string instance_type_name;
  std::vector<std::string> ssh_key_names;
  std::optional<std::vector<std::string>> file_system_names;
  std::optional<std::vector<LambdaMount>> file_system_mounts;
  std::optional<std::string> hostname;
  std::optional<std::string> name;
  std::optional<LambdaReference> image;
  std::optional<std::string> user_data;
  std::optional<std::vector<LambdaTag>> tags;
  std::optional<std::vector<LambdaReference>> firewall_rulesets;
  std::optional<int> quantity;
};
SUBLET_RECORD(LambdaLaunch, region_name, instance_type_name, ssh_key_names, file_system_names,
              file_system_mounts, hostname, name, image, user_data, tags, firewall_rulesets,
              quantity)

struct LambdaInstances {
  std::vector<std::string> instance_ids;
};
SUBLET_RECORD(LambdaInstances, instance_ids)

struct LambdaRenaming {
  std::optional<std::string> name;
};
SUBLET_RECORD(LambdaRenaming, name)

struct LambdaKey {
  std::optional<std::string> id;
  std::string name;
  std::optional<std::string> public_key;
  std::optional<std::string> private_key;
};
SUBLET_RECORD(LambdaKey, id, name, public_key, private_key)

struct User {
  std::string id;
  std::string email;
  std::string status = "active";
};
SUBLET_RECORD(User, id, email, status)

struct FileSystem {
  std::string id;
  std::string name;
  std::string mount_point;
  Time created;
  User created_by;
  bool is_in_use = false;
  Region region;
  std::optional<int64_t> bytes_used;
};
SUBLET_RECORD(FileSystem, id, name, mount_point, created, created_by, is_in_use, region, bytes_used)

struct NewLambdaFileSystem {
  std::string name;
  std::string region;
};
SUBLET_RECORD(NewLambdaFileSystem, name, region)

struct Image {
  std::string id;
  Time created_time;
  Time updated_time;
  std::string name;
  std::string description;
  std::string family;
  std::string version;
  std::string architecture;
  Region region;
};
SUBLET_RECORD(Image, id, created_time, updated_time, name, description, family, version,
              architecture, region)

struct LambdaRule {
  std::string protocol;
  std::optional<std::vector<int>> port_range;
  std::string source_network;
  std::optional<std::string> description;
};
SUBLET_RECORD(LambdaRule, protocol, port_range, source_network, description)

struct LambdaRules {
  std::optional<std::vector<LambdaRule>> data;
};
SUBLET_RECORD(LambdaRules, data)

struct Ruleset {
  std::string id;
  std::string name;
  std::vector<LambdaRule> rules;
  std::optional<Region> region;
  std::optional<Time> created;
  std::optional<std::vector<std::string>> instance_ids;
};
SUBLET_RECORD(Ruleset, id, name, rules, region, created, instance_ids)

struct LambdaRulesetChange {
  std::optional<std::string> name;
  std::optional<std::vector<LambdaRule>> rules;
};
SUBLET_RECORD(LambdaRulesetChange, name, rules)

struct LambdaAuditQuery {
  std::optional<Time> start;
  std::optional<Time> end;
  std::optional<std::string> page_token;
  std::optional<std::string> resource_type;
};
SUBLET_RECORD(LambdaAuditQuery, start, end, page_token, resource_type)

struct AuditEvent {
  std::string service_name;
  std::string resource_name;
  std::string action;
  std::string catalog_version;
  std::string event_id;
  Time event_time;
  std::optional<std::string> actor_lrn;
  std::vector<std::string> resource_lrns;
  std::optional<std::string> resource_owner_lrn;
  std::optional<std::string> request_api_key_lrn;
  std::map<std::string, std::string> additional_details;
};
SUBLET_RECORD(AuditEvent, service_name, resource_name, action, catalog_version, event_id,
              event_time, actor_lrn, resource_lrns, resource_owner_lrn, request_api_key_lrn,
              additional_details)

// These alone keep their nulls.
struct AuditEvents {
  std::vector<AuditEvent> events;
  std::optional<std::string> page_token;
};
SUBLET_RECORD(AuditEvents, events, page_token)

}  // namespace sublet::protocol::lambda
