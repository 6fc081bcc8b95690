// The server's configuration file. docs/configuration.md describes each key.
#pragma once

#include "api/gatekeeper.hpp"
#include "connectors/smtp.hpp"
#include "control/policy/policy.hpp"

namespace sublet::cli {

constexpr const char* kUsualServerFile = "/etc/sublet/server.toml";

struct ListenerSettings {
  bool uses_tls() const { return tls.value_or(!is_loopback(address.host)); }

  Endpoint address;
  std::optional<bool> tls;
  std::string public_url;
};
SUBLET_RECORD(ListenerSettings, address, tls, public_url)

// Always TLS, with the deployment's own authority.
struct AgentListenerSettings {
  Endpoint address{"0.0.0.0", 8472};
  std::optional<Endpoint> public_address;
  std::optional<Endpoint> peer_address;  // For the other servers.
  bool proxy_protocol = false;
};
SUBLET_RECORD(AgentListenerSettings, address, public_address, peer_address, proxy_protocol)

struct Listeners {
  ListenerSettings tenant{{"0.0.0.0", 8470}};
  ListenerSettings operator_{{"127.0.0.1", 8471}};
  AgentListenerSettings agent;
};
SUBLET_RECORD(Listeners, tenant, operator_, agent)

struct CertificateFiles {
  std::string certificate;
  std::string key;
};
SUBLET_RECORD(CertificateFiles, certificate, key)

struct PortLinkSettings {
  std::string domain;
};
SUBLET_RECORD(PortLinkSettings, domain)

struct ServerSettings {
  control::Policy policy() const;

  std::string data = "/var/lib/sublet";
  std::string database;
  std::string public_host;
  std::vector<IpRange> trusted_proxies;
  std::string log_level = "info";
  Listeners listeners;
  CertificateFiles tls;
  api::Limits limits;
  control::BillingPolicy billing;
  control::LeasePolicy leases;
  control::FleetPolicy fleet;
  std::map<std::string, control::NodePolicy> nodes;
  PortLinkSettings port_links;
  connectors::MailSettings mail;
  api::SingleSignOn oidc;
  control::WebhookPolicy webhooks;
  control::AuditPolicy audit;
  control::PlacementPolicy placement;
  connectors::stripe::Settings stripe;
  control::RepairPolicy repair;
  control::NetworkPolicy network;
  control::RelayPolicy relay;
  control::StoragePolicy storage;
  control::InferencePolicy inference;
  control::ImagePolicy images;
  control::MetalPolicy metal;
  control::LambdaPolicy lambda;
  control::ClusterPolicy clusters;
  control::MarketPolicy market;
};
SUBLET_RECORD(ServerSettings, data, database, public_host, trusted_proxies, log_level, listeners,
              tls, limits, billing, leases, fleet, nodes, port_links, mail, oidc, webhooks, audit,
              placement, stripe, repair, network, relay, storage, inference, images, metal, lambda,
              clusters, market)

Result<> check(const ServerSettings& settings);

}  // namespace sublet::cli
