#include "simulation/suppliers.hpp"

namespace sublet::simulation {
namespace {

constexpr Card kConsumerCard{"NVIDIA GeForce RTX 4090", 24};
constexpr const char* kSuppliedNode = "/v1/supplied-nodes/simulated";

}  // namespace

Result<> Suppliers::open() {
  for (int64_t number = 1; number <= world_.scenario.suppliers; ++number) {
    const std::string name = fmt::format("simulated-supplier-{}", number);
    const auto [org, client] = TRY(world_.open_account(name));
    suppliers_.push_back({org, client, name, number % 2 == 1 ? kConsumerCard : Card()});
  }
  if (suppliers_.empty()) return {};
  for (Supplier& supplier : suppliers_)
    keep_tending(supplier, &supplier == &suppliers_.front()
                               ? 1s
                               : dice_.between(1s, 6h * world_.scenario.days));
  keep_market();
  keep_paying();
  return {};
}

void Suppliers::keep_market() {
  world_.server.keep_market([this](std::span<const control::market::ProbeTarget> targets) {
    std::vector<std::optional<Duration>> answers;
    for (const auto& target : targets)
      answers.push_back(world_.by_id.at(target.node.text())->can_be_reached()
                            ? std::optional(dice_.between(5ms, 300ms))
                            : std::nullopt);
    return answers;
  });
  world_.agenda.after(world_.server.policy().market.probe_every + 5s, [this] { keep_market(); });
}

void Suppliers::keep_paying() {
  world_.agenda.after(7 * pace(), [this] {
    world_.server.send(world_.staff, "POST", "/operator/v1/payout-runs", "{}");
    keep_paying();
  });
}

void Suppliers::keep_tending(Supplier& supplier, Duration wait) {
  world_.agenda.after(wait, [this, &supplier] {
    if (world_.is_calm) return;
    keep_tending(supplier, dice_.around(tend(supplier).value_or(false) ? pace() : pace() / 12));
  });
}

Result<bool> Suppliers::tend(Supplier& supplier) {
  Server& server = world_.server;
  const auto standing = TRY(json::parse<protocol::Supplier>(
      TRY(server.call(supplier.client, "PUT", "/v1/supplier",
                      json::print(protocol::SupplierApplication{
                          supplier.name, {supplier.name, "00000000", "SIMULATED"}})))));
  if (standing.state != protocol::SupplierState::approved || dice_.percent(10))
    TRY(server.call(
        world_.staff, "PATCH", fmt::format("/operator/v1/suppliers/{}", supplier.org),
        json::print(protocol::SupplierChange{
            protocol::SupplierState::approved, {}, Percent{100'000 + 12'500 * dice_.roll(9)}})));
  const auto node = [&]() -> Result<protocol::SuppliedNode> {
    return json::parse<protocol::SuppliedNode>(
        TRY(server.call(supplier.client, "GET", kSuppliedNode)));
  }();
  if (!node && node.error().kind != ErrorKind::not_found) TRY(node);
  if (!node || node->node != supplier.node) {
    TRY(bring_a_node(supplier, node));
    return false;
  }
  if (node->verification.state == protocol::VerificationState::failed)
    TRY(server.call(supplier.client, "POST", std::string(kSuppliedNode) + "/verify", "{}"));
  if (node->verification.state != protocol::VerificationState::passed) return false;
  TRY(trade(supplier, *node));
  return true;
}

Result<> Suppliers::bring_a_node(Supplier& supplier, const Result<protocol::SuppliedNode>& known) {
  if (const auto old = std::exchange(supplier.node, std::nullopt)) {
    world_.by_id.at(old->text())->retire();
    ++world_.witness.trade.nodes_left;
  }
  if (!known) {
    TRY(world_.server.call(supplier.client, "POST", "/v1/supplied-nodes",
                           json::print(protocol::NewSuppliedNode{
                               .name = "simulated",
                               .region = "simulated-homes",
                               .claimed = {std::string(supplier.card.model), kGpusPerNode}})));
    return {};
  }
  if (!known->has_joined) {
    TRY(world_.join(
        *TRY(json::parse<protocol::SuppliedNode>(TRY(world_.server.call(
                 supplier.client, "POST", std::string(kSuppliedNode) + "/token", "{}"))))
             .join_token));
  }
  world_.switch_on(supplier.node.emplace(known->node), supplier.card);
  ++world_.witness.trade.nodes_joined;
  return {};
}

Result<> Suppliers::trade(Supplier& supplier, const protocol::SuppliedNode& node) {
  const int64_t whim = dice_.roll(100);
  if (!node.listing && whim < 40 && world_.witness.asks.contains(node.id) &&
      world_.server.call(supplier.client, "DELETE", kSuppliedNode))
    return {};
  if (!node.listing || whim < 40) return ask(supplier, node);
  if (whim < 50)
    TRY(world_.server.call(supplier.client, "DELETE", std::string(kSuppliedNode) + "/listing"));
  if (whim >= 88) {
    Node& host = *world_.by_id.at(node.node.text());
    ++world_.witness.trade.nodes_vanished;
    world_.agenda.after(dice_.around(pace()), [&host, injury = host.injure({Injury::Kind::power})] {
      host.mend(injury, false);
    });
  }
  return {};
}

Result<> Suppliers::ask(const Supplier& supplier, const protocol::SuppliedNode& node) {
  const Money price = world_.scenario.price.scaled(60 + dice_.roll(40),
                                                   supplier.card.model == kGpuModel ? 100 : 350, 6);
  const Money floor = price.scaled(30 + dice_.roll(40), 100, 6);
  std::vector<Witness::Ask>& asks = world_.witness.asks[node.id];
  asks.push_back({{world_.agenda.now(), Time::max()}, price, floor});
  TRY(world_.server.call(supplier.client, "PUT", std::string(kSuppliedNode) + "/listing",
                         json::print(protocol::ListingTerms{price, floor})));
  for (Witness::Ask& earlier : std::span(asks).first(asks.size() - 1))
    earlier.during.to = std::min(earlier.during.to, world_.agenda.now());
  return {};
}

}  // namespace sublet::simulation
