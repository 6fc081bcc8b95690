#include "control/market/supplied_nodes.hpp"

#include "base/wording.hpp"
#include "control/capacity/spans.hpp"
#include "control/capacity/stock.hpp"
#include "control/catalog/prices.hpp"
#include "control/catalog/suppliers.hpp"
#include "control/fleet/joining.hpp"
#include "control/leases/holds.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/market/ratings.hpp"
#include "control/repair/ladder.hpp"

namespace sublet::control::market {
namespace {

using catalog::Listing;

constexpr Duration kLongestNotice = 30 * 24h;

Result<> check_claims(const protocol::HostFigures& claimed) {
  if (!claimed.gpu_model || !check_label(*claimed.gpu_model))
    return invalid("claimed.gpu_model: name the GPUs, such as RTX 4090");
  if (claimed.gpus < 1 || claimed.gpus > 64) return invalid("claimed.gpus: use 1 to 64");
  for (const auto& figure :
       {claimed.gpu_gb_per_s, claimed.disk_mb_per_s, claimed.download_mbit, claimed.upload_mbit}) {
    if (figure && (*figure < 1 || *figure > 10'000'000))
      return invalid("claimed: a speed is from 1 to 10000000");
  }
  return {};
}

Result<> check_terms(const MarketPolicy& policy, const protocol::ListingTerms& terms, Time now) {
  if (!terms.price_per_gpu_hour && !terms.floor)
    return invalid("price_per_gpu_hour: give it, a `floor`, or both");
  for (const auto& [name, price] :
       {std::pair{"price_per_gpu_hour", terms.price_per_gpu_hour}, {"floor", terms.floor}}) {
    if (price &&
        (*price < Money::of(1, 4) || *price > Money::of(100'000) || price->rounded(6) != *price))
      return invalid("{}: use 0.0001 to 100000, with up to 6 decimal places", name);
  }
  if (terms.price_per_gpu_hour && terms.floor >= terms.price_per_gpu_hour)
    return invalid("floor: it must be below the price");
  if (terms.notice < policy.least_notice || terms.notice > kLongestNotice)
    return invalid("notice: use {} to {}", format_duration(policy.least_notice),
                   format_duration(kLongestNotice));
  if (terms.available_until &&
      *terms.available_until <= std::max(terms.available_from.value_or(now), now) + *terms.notice)
    return invalid(
        "available_until: it must leave more than the notice period, from now and from "
        "`available_from`");
  return {};
}

std::optional<leases::Hold> closing_window(const capacity::Stock& stock) {
  const auto found = std::ranges::find(stock.holds, leases::kListingEnds, &leases::Hold::note);
  return found == stock.holds.end() ? std::nullopt : std::optional(*found);
}

// The soonest that its leases may be stopped.
Time soonest_end(const capacity::Stock& stock) {
  Time end = stock.now;
  for (const leases::Lease& lease : stock.leases) {
    if (lease.is_up()) end = std::max(end, stock.now + lease.terms.supply->notice);
  }
  const auto window = closing_window(stock);
  return window ? std::min(end, std::max(window->begins_at, stock.now)) : end;
}

Result<> close_from(Tx& tx, const NodeId& node, Time from) {
  TRY(leases::add_hold(tx, {.kind = leases::HoldKind::maintenance,
                            .node = node,
                            .begins_at = from,
                            .note = std::string(leases::kListingEnds)}));
  return {};
}

Result<> put_terms(Tx& tx, const Policy& policy, const capacity::Stock& stock,
                   const std::optional<protocol::ListingTerms>& terms, std::optional<Time> end) {
  const NodeId& node = stock.node.id;
  Listing listing = TRY(catalog::listing_of(tx, node));
  listing.terms = terms;
  TRY(tx.update(listing));
  if (const auto window = closing_window(stock)) TRY(leases::drop_hold(tx, window->id));
  if (end) TRY(close_from(tx, node, *end));
  TRY(leases::wake_all_on(tx, node));
  return capacity::observe(tx, policy, node);
}

}  // namespace

Result<Listing> supplied_node(Tx& tx, const std::optional<OrgId>& org, std::string_view reference) {
  store::Where where;
  where.add(kLiveListing)
      .given("org = ?", org)
      .add(org && !ListingId::parse(reference) ? "name = ?" : "id = ?", reference);
  auto found = TRY(tx.matching<Listing>(where.sql(), where.values()));
  if (found.empty())
    return not_found("there is no supplied node \"{}\"", text::printable(reference));
  return std::move(found.front());
}

Result<protocol::SuppliedNode> view_of(Tx& tx, const Policy& policy, const Listing& listing) {
  const capacity::Stock stock =
      TRY(capacity::stock_of(tx, *TRY(tx.find<fleet::Node>("WHERE id = ?", listing.node))));
  const fleet::Node& node = stock.node;
  protocol::SuppliedNode view{.id = listing.id,
                              .name = listing.name,
                              .org = listing.org,
                              .supplier = listing.supplier,
                              .node = node.id,
                              .region = node.region,
                              .behind_nat = node.relayed || node.host.behind_nat,
                              .has_joined = node.has_agent() || node.sequence > 0,
                              .online = node.online,
                              .simulated = node.host.simulated,
                              .claimed = listing.claimed,
                              .verification = listing.verification,
                              .listing = listing.terms,
                              .off_sale_reasons = stock.off_sale_reasons(policy),
                              .reliability = TRY(reliability_of(tx, node.id))};
  for (const leases::Claim& claim : stock.claims)
    view.leased += static_cast<double>(claim.eighths.count) / Eighths::kPerGpu;
  if (const auto window = closing_window(stock); window && window->begins_at > tx.now())
    view.leases_end_at = window->begins_at;
  if (const auto why = listing.why_not_on_sale(tx.now())) {
    std::erase(view.off_sale_reasons, "it is in maintenance");
    view.off_sale_reasons.push_back(*why);
  }
  return view;
}

// The node's own name begins with part of its owner's id, so that owners cannot take each other's
// names.
Result<Listing> open_listing(Tx& tx, Listing listing, const std::string& region, bool behind_nat) {
  const std::string& owner = listing.org.text();
  fleet::Node node = TRY(fleet::add_node(
      tx, fmt::format("{}.{}", owner.substr(owner.size() - 8), listing.name), "", "", listing.org));
  TRY(fleet::set_site(tx, node, region, behind_nat));
  if (listing.host == protocol::HostKind::source)
    TRY(fleet::set_reachable_since(tx, node, tx.now()));
  listing.id = tx.new_id<ListingId>();
  listing.node = node.id;
  TRY(tx.insert(listing));
  TRY(close_from(tx, node.id, tx.now()));
  return listing;
}

Result<Listing> add_supplied_node(Tx& tx, const Policy& policy, const OrgId& org,
                                  const protocol::NewSuppliedNode& request) {
  TRY(identity::lock(tx, org));
  const catalog::Supplier supplier = TRY(catalog::approved_supplier(tx, org));
  TRY(about("name", check_slug(request.name)));
  if (request.name.size() > 48 || ListingId::parse(request.name))
    return invalid("name: use up to 48 characters that do not look like an id");
  TRY(check_claims(request.claimed));
  if (request.behind_nat && !policy.relay.ports)
    return invalid(
        "behind_nat: the operator runs no relay, so the node needs an address that buyers can "
        "reach");
  const auto names = TRY(tx.select<std::string>(
      fmt::format("SELECT name FROM listings WHERE org = ? AND {}", kLiveListing), org));
  if (std::ranges::count(names, request.name) > 0)
    return fail(ErrorKind::conflict, "name_taken", "name: you already have a node named \"{}\"",
                request.name);
  if (std::ssize(names) >= policy.market.most_nodes)
    return fail(ErrorKind::conflict, "limit_reached", "a supplier can have {} nodes",
                policy.market.most_nodes);
  return open_listing(tx,
                      {.org = org,
                       .name = request.name,
                       .host = protocol::HostKind::supplier,
                       .supplier = supplier.name,
                       .claimed = request.claimed,
                       .verification = {.detail = "It has not joined yet."}},
                      request.region, request.behind_nat);
}

Result<std::string> join_token(Tx& tx, const identity::Keyring& keys, const Endpoint& server,
                               const NodeId& node) {
  if (TRY(fleet::lock(tx, node)).has_agent())
    return fail(ErrorKind::conflict, "already_joined",
                "the node has joined; to join it afresh, remove it and add it again");
  TRY(fleet::withdraw_tokens(tx, node));
  return TRY(fleet::invite_back(tx, keys, server, node, 24h)).token;
}

Result<> set_terms(Tx& tx, const Policy& policy, const NodeId& node,
                   const protocol::ListingTerms& terms) {
  const capacity::Stock stock = TRY(capacity::lock_stock(tx, node));
  if (const Time soonest = soonest_end(stock);
      terms.available_until && *terms.available_until < soonest)
    return fail(ErrorKind::conflict, "notice_too_short",
                "available_until: its leases were promised notice, so it cannot be before {}",
                in_words(soonest));
  return put_terms(tx, policy, stock, terms, terms.available_until);
}

Result<> list_node(Tx& tx, const Policy& policy, const NodeId& node, protocol::ListingTerms terms) {
  terms.isolation = terms.isolation.value_or(protocol::Isolation::dedicated);
  terms.notice = terms.notice.value_or(policy.market.least_notice);
  TRY(check_terms(policy.market, terms, tx.now()));
  const Listing listing = TRY(catalog::listing_of(tx, node));
  TRY(identity::lock(tx, listing.org));
  TRY(catalog::approved_supplier(tx, listing.org));
  if (listing.verification.state != protocol::VerificationState::passed)
    return fail(ErrorKind::conflict, "not_verified", "the node has not passed verification. {}",
                listing.verification.detail);
  if (std::ranges::none_of(TRY(fleet::gpus_of(tx, node, node)), [&](const fleet::Gpu& gpu) {
        return std::ranges::count(gpu.facts.classes, *terms.isolation) > 0;
      }))
    return invalid("isolation: the node has not passed `sublet gpu-check` for {}",
                   name_of(*terms.isolation));
  return set_terms(tx, policy, node, terms);
}

Result<> withdraw(Tx& tx, const Policy& policy, const NodeId& node) {
  const capacity::Stock stock = TRY(capacity::lock_stock(tx, node));
  return put_terms(tx, policy, stock, std::nullopt, soonest_end(stock));
}

Result<> remove_supplied_node(Tx& tx, const Policy& policy, const NodeId& node, bool force) {
  const lifecycle::Tenancy tenancy = TRY(lifecycle::lock_tenancy(tx, node));
  if (!tenancy.leases.empty() && !force)
    return fail(
        ErrorKind::conflict, "node_in_use",
        "it still has {}, running or with a disk kept; withdraw it, and wait for them to end",
        text::count_of(std::ssize(tenancy.leases), "lease"));
  TRY(withdraw(tx, policy, node));
  TRY(fleet::withdraw_tokens(tx, node));
  TRY(lifecycle::remove_node(tx, policy, node, force));
  return repair::work_on(tx, policy, node);
}

}  // namespace sublet::control::market
