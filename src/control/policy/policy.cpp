#include "control/policy/policy.hpp"

#include "base/ids.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "planning/service_credit.hpp"

namespace sublet::control {

namespace {

Result<> check_repairs(const RepairPolicy& repair) {
  for (const int64_t attempts : {repair.most_resets, repair.most_reboots}) {
    if (attempts < 0 || attempts > 10) return invalid("most_resets and most_reboots are 0 to 10");
  }
  if (std::min({repair.most_repairs, repair.most_failed_starts, repair.halt_nodes}) < 1)
    return invalid("most_repairs, most_failed_starts and halt_nodes are at least 1");
  if (repair.halt_percent < 0 || repair.halt_percent > 100)
    return invalid("halt_percent is 0 to 100");
  if (std::min({repair.task_timeout, repair.patience, repair.validate_every, repair.halt_window}) <
      1s)
    return invalid("task_timeout, patience, validate_every and halt_window are at least 1s");
  return {};
}

Result<> check_networks(const NetworkPolicy& network, const RelayPolicy& relay) {
  for (const auto& limit : {network.internet_mbit_per_gpu, network.private_mbit_per_gpu}) {
    if (limit && (*limit < 1 || *limit > 1'000'000))
      return invalid("network: a bandwidth is from 1 to 1000000 Mbit/s; leave it out for no limit");
  }
  if (relay.ports && relay.ports->size() > 4096) return invalid("relay.ports: use at most 4096");
  if (!relay.host.empty()) TRY(about("relay.host", check_host(relay.host)));
  return about("relay.listen", check_host(relay.listen));
}

Result<> check_storage(const StoragePolicy& storage) {
  if (storage.least_backup_interval < 1s) return invalid("least_backup_interval: use at least 1s");
  if (const auto& store = storage.backups) {
    if (TRY(about("backups.url", net::Url::parse_http(store->url))).path.size() < 2)
      return invalid("backups.url: end it with a bucket, as in https://s3.example.com/backups");
    if (store->access_key.empty() || store->secret_key.empty())
      return invalid("backups: give `access_key` and `secret_key`");
  }
  if (!storage.objects) return {};
  const ObjectPolicy& objects = *storage.objects;
  TRY(about("objects.url", net::Url::parse_http(objects.url)));
  if (!objects.public_url.empty())
    TRY(about("objects.public_url", net::Url::parse_http(objects.public_url)));
  for (const std::string& part : {objects.access_key, objects.secret_key}) {
    if (part.empty() || part.contains(':'))
      return invalid("objects: give `access_key` and `secret_key`, with no colon in either");
  }
  return objects.measure_every < 1s ? invalid("objects.measure_every: use at least 1s")
                                    : Result<>();
}

Result<> check_market(const MarketPolicy& market) {
  TRY(about("take_rate", check_share(market.take_rate)));
  if (market.service_level) TRY(about("service_level", planning::check(*market.service_level)));
  if (market.minimum_payout <= Money()) return invalid("minimum_payout: it must be above zero");
  if (market.probe_every < 100ms || market.give_up_after < 1min || market.most_nodes < 1)
    return invalid("probe_every is at least 100ms, give_up_after 1m, and most_nodes 1");
  return {};
}

Result<> check_metal(const MetalPolicy& metal) {
  if (metal.listen && (!IpRange::parse(metal.listen->host) || metal.listen->host == "0.0.0.0"))
    return invalid("listen: give the server's own address on the provisioning network");
  if (metal.bmc_timeout < 100ms || metal.boot_timeout < 1s || metal.most_attempts < 1)
    return invalid("bmc_timeout is at least 100ms, boot_timeout 1s, and most_attempts 1");
  if (metal.kernel_options != text::printable(metal.kernel_options, 1000))
    return invalid("kernel_options: use one line of up to 1000 characters");
  for (const auto& [name, settings] : metal.switches)
    TRY(about("switches." + name, connectors::check(settings)));
  return {};
}

}  // namespace

Result<> check(const Policy& policy) {
  const auto& [billing, leases, fleet, nodes, audit, webhooks, site, placement, repair, network,
               relay, storage, inference, images, metal, lambda, clusters, market] = policy;
  if (fleet.certificate_life < 10s || fleet.certificate_life > 3650 * 24h)
    return invalid("fleet.certificate_life: it is from 10s to 3650d");
  if (clusters.backup_every < 1min || clusters.keep_backups < 2 || clusters.keep_backups > 1000 ||
      std::min({clusters.join_timeout, clusters.unhealthy_after, clusters.drain_timeout}) < 1s)
    return invalid(
        "clusters: backup_every is at least 1m, keep_backups 2 to 1000, and the other times at "
        "least 1s");
  for (const std::string& folder : {clusters.programs, clusters.backups}) {
    if (!folder.empty() && !folder.starts_with('/'))
      return invalid("clusters: \"{}\" is not an absolute path", text::printable(folder));
  }
  if (!IpRange::parse(clusters.listen))
    return invalid("clusters.listen: give an IP address, such as 0.0.0.0");
  if (!clusters.host.empty()) TRY(about("clusters.host", check_host(clusters.host)));
  TRY(about("metal", check_metal(metal)));
  TRY(about("market", check_market(market)));
  if (std::min(inference.request_size.count, inference.reply_size.count) < kKiB ||
      inference.memory.count / 4 < inference.request_size.count || inference.silence < 1s)
    return invalid(
        "inference: sizes are at least 1KiB, memory four times request_size, and silence at least "
        "1s");
  TRY(check_networks(network, relay));
  TRY(about("storage", check_storage(storage)));
  TRY(about("repair", check_repairs(repair)));
  TRY(about("billing.issuer", check_label(billing.issuer)));
  if (billing.currency.size() != 3 ||
      billing.currency.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos) {
    return invalid("billing.currency: use an ISO 4217 code, such as USD");
  }
  if (billing.currency_decimals < 0 || billing.currency_decimals > 4) {
    return invalid("billing.currency_decimals: use 0 to 4");
  }
  if (billing.slice < 1s || billing.slice % 1s != 0s || 24h % billing.slice != 0s) {
    return invalid("billing.slice: use whole seconds that divide a day, such as 1h");
  }
  TRY(about("billing.least_payment", check_payable(billing, billing.least_payment)));
  if (billing.close_after > 20 * 24h) return invalid("billing.close_after: use at most 20d");
  if (leases.export_time < 1s) return invalid("leases.export_time: use at least 1s");
  if (leases.start_timeout < 1s) return invalid("leases.start_timeout: use at least 1s");
  if (leases.sample_every < 1s || leases.sample_every % 1s != 0s ||
      leases.keep_samples < leases.sample_every) {
    return invalid("leases: sample_every must be whole seconds, and keep_samples at least as long");
  }
  if (placement.patience < 1s) return invalid("placement.patience: use at least 1s");
  for (const auto& [name, value] : placement.member_env) {
    if (!text::is_word(name, "_"))
      return invalid("placement.member_env: \"{}\" is not a variable name", text::printable(name));
  }
  if (audit.keep < 90 * 24h) return invalid("audit.keep: use at least 90d");
  if (fleet.report_every < 100ms || fleet.silent_after < 2 * fleet.report_every) {
    return invalid("fleet: report_every must be at least 100ms, and silent_after twice that");
  }
  if (!fleet.pod_network.is_v4() || fleet.pod_network.size() < kAddressesPerNode) {
    return invalid("fleet.pod_network: use an IPv4 range of /25 or wider");
  }
  for (const auto& [name, node] : nodes) {
    if (node.ssh_address) {
      TRY(about(fmt::format("nodes.{}.ssh_address", name), check_host(*node.ssh_address)));
    }
  }
  return {};
}

Result<> check_payable(const BillingPolicy& policy, Money amount) {
  const Money most = Money::of(1'000'000'000'000);
  if (amount <= Money() || amount > most)
    return invalid("it must be above zero, and at most {}", most);
  if (amount.rounded(policy.currency_decimals) == amount) return {};
  return invalid("{} has {} decimal places, so {} cannot be paid", policy.currency,
                 policy.currency_decimals, amount);
}

std::string describe(const BillingPolicy& policy, Money amount) {
  const int decimals = policy.currency_decimals;
  return fmt::format("{} {}", amount.rounded(decimals).text(decimals), policy.currency);
}

}  // namespace sublet::control
