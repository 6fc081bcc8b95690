#include "agent/networks/egress_meter.hpp"

#include "agent/networks/scripts.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

using protocol::EgressReading;

struct NftCounter {
  std::string table;
  std::string name;
  int64_t bytes = 0;
};
SUBLET_RECORD(NftCounter, table, name, bytes)

struct NftEntry {
  std::optional<NftCounter> counter;
};
SUBLET_RECORD(NftEntry, counter)

struct NftListing {
  std::vector<NftEntry> nftables;
};
SUBLET_RECORD(NftListing, nftables)

std::string counter_name(const EgressReading& reading) {
  return fmt::format("{}.{}", reading.lease, reading.series);
}

}  // namespace

Result<std::vector<EgressReading>> EgressMeter::counters() const {
  std::vector<EgressReading> all;
  const NftListing listing =
      TRY(json::parse<NftListing>(TRY(host::run({"nft", "--json", "list", "counters", "inet"}))));
  for (const auto& [counter] : listing.nftables) {
    if (!counter || counter->table != table_) continue;
    const size_t dot = counter->name.find('.');
    all.push_back({TRY(LeaseId::parse(counter->name.substr(0, dot))), counter->name.substr(dot + 1),
                   counter->bytes});
  }
  return all;
}

Result<> EgressMeter::apply() {
  const std::vector<EgressReading> known =
      may_have_counters_ ? TRY(counters()) : std::vector<EgressReading>();
  std::string script = fmt::format(
      "add table inet {0}\nadd chain inet {0} leaving {{ type filter hook forward priority 10; "
      "}}\nflush chain inet {0} leaving\n",
      table_);
  for (const auto& [lease, link] : *links_) {
    const auto own = std::ranges::find(known, lease, &EgressReading::lease);
    const std::string name =
        counter_name(own != known.end() ? *own : EgressReading{lease, SystemRandom().token(12)});
    script += fmt::format(
        "add counter inet {0} {1}\nadd rule inet {0} leaving iifname \"{2}\" oifname != "
        "\"sublet*\" counter name \"{1}\"\n",
        table_, name, link);
    may_have_counters_ = true;
  }
  return run_nft(script);
}

Result<> EgressMeter::count(std::map<LeaseId, std::string> links) {
  if (links_ == links) return {};
  links_ = std::move(links);
  const Result<> applied = apply();
  if (!applied) links_.reset();
  return applied;
}

Result<std::vector<EgressReading>> EgressMeter::read() {
  if (!may_have_counters_) return {};
  std::vector<EgressReading> all = TRY(counters());
  if (links_ && std::ranges::any_of(*links_, [&](const auto& pod) {
        return std::ranges::count(all, pod.first, &EgressReading::lease) == 0;
      })) {
    TRY(apply());
  } else {
    may_have_counters_ = !all.empty();
  }
  return all;
}

Result<> EgressMeter::acknowledge(std::span<const EgressReading> sent) {
  const auto is_over = [&](const EgressReading& reading) {
    return links_ && !links_->contains(reading.lease);
  };
  if (std::ranges::none_of(sent, is_over)) return {};
  std::string script;
  for (const EgressReading& now : TRY(counters())) {
    if (is_over(now) && std::ranges::count(sent, now) > 0)
      script += fmt::format("delete counter inet {} {}\n", table_, counter_name(now));
  }
  return run_nft(script);
}

Result<> EgressMeter::remove() const {
  return run_nft(fmt::format("table inet {0}\ndelete table inet {0}\n", table_));
}

}  // namespace sublet::agent
