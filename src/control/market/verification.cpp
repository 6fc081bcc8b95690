#include "control/market/verification.hpp"

#include "control/capacity/spans.hpp"
#include "control/capacity/stock.hpp"
#include "control/catalog/listings.hpp"
#include "control/market/probing.hpp"
#include "control/notifications/notices.hpp"
#include "control/repair/ladder.hpp"
#include "control/repair/requests.hpp"
#include "control/repair/triage.hpp"
#include "control/repair/work_orders.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::market {
namespace {

using protocol::VerificationState;

std::string task_of(const catalog::Listing& listing) {
  return fmt::format("{}/{}", listing.id, listing.attempts);
}

std::vector<std::string> cards_in(std::span<const fleet::Gpu> gpus) {
  std::vector<std::string> cards;
  for (const fleet::Gpu& gpu : gpus) {
    if (gpu.present)
      cards.push_back(fmt::format("{} {} {}", gpu.uuid, gpu.facts.memory_bytes, gpu.facts.model));
  }
  std::ranges::sort(cards);
  return cards;
}

Result<std::optional<std::string>> why_it_waits(Tx& tx, const Policy& policy,
                                                const capacity::Stock& stock) {
  if (const auto reasons = fleet::off_sale_reasons(stock.node, policy); !reasons.empty())
    return text::printable(reasons.front(), 300);
  if (cards_in(stock.gpus).empty()) return "it shows no GPU";
  if (!stock.claims.empty()) return "it has leases";
  if (std::ranges::any_of(stock.gpus, &fleet::Gpu::busy)) return "something is using its GPUs";
  if (const auto open = TRY(repair::open_on(tx, stock.node.id)); !open.empty())
    return "it has an open repair: " + open.front().summary;
  return std::nullopt;
}

std::optional<std::string> why_it_failed(const catalog::Listing& listing,
                                         const capacity::Stock& stock,
                                         const protocol::TaskResult& result) {
  if (!result.done || !result.measured) return text::printable(result.detail, 300);
  if (cards_in(stock.gpus) != listing.cards) return "its GPUs changed meanwhile";
  if (std::ssize(listing.cards) != listing.claimed.gpus)
    return fmt::format("it has {}, and {} were claimed",
                       text::count_of(std::ssize(listing.cards), "GPU"), *listing.claimed.gpus);
  for (const fleet::Gpu& gpu : stock.gpus) {
    if (!gpu.present) continue;
    if (!planning::is_model(*listing.claimed.gpu_model, gpu.facts.model))
      return fmt::format("GPU {} is {}, and {} was claimed", gpu.facts.index,
                         text::printable(gpu.facts.model), *listing.claimed.gpu_model);
    const auto test = std::ranges::find(result.tests, gpu.uuid, &protocol::GpuTest::gpu);
    if (test == result.tests.end()) return fmt::format("GPU {} was not tested", gpu.facts.index);
    if (const protocol::TestStep* step = test->failure())
      return text::printable(
          fmt::format("GPU {} failed the {} test: {}", gpu.facts.index, step->name, step->found),
          300);
  }
  return std::nullopt;
}

Result<> judge(Tx& tx, catalog::Listing& listing, const capacity::Stock& stock,
               const protocol::TaskResult& result) {
  const auto failure = why_it_failed(listing, stock, result);
  protocol::HostFigures measured = result.measured.value_or(protocol::HostFigures());
  measured.gpu_model = stock.gpus.empty() ? "" : text::printable(stock.gpus.front().facts.model);
  measured.gpus = std::ssize(listing.cards);
  listing.verification = {failure ? VerificationState::failed : VerificationState::passed,
                          failure
                              ? fmt::format("It failed, because {}.", *failure)
                              : "It has the GPUs that were claimed, and they passed their tests.",
                          tx.now(), measured};
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::node_verified, listing.org, std::nullopt, listing.id.text(),
           fmt::format("Node {} has {} verification", listing.name,
                       name_of(listing.verification.state)),
           listing.verification.detail, "/supplier"});
}

Result<> review(Tx& tx, const Policy& policy, catalog::Listing& listing,
                const protocol::Report& report) {
  protocol::NodeVerification& verification = listing.verification;
  if (verification.state == VerificationState::failed) return {};
  const capacity::Stock stock = TRY(capacity::lock_stock(tx, listing.node));
  if (verification.state == VerificationState::running) {
    const auto result =
        std::ranges::find(report.results, task_of(listing), &protocol::TaskResult::id);
    return result == report.results.end() ? Result<>() : judge(tx, listing, stock, *result);
  }
  if (verification.state == VerificationState::passed &&
      std::ranges::includes(listing.cards, cards_in(stock.gpus)))
    return {};
  TRY(begin_probing(tx, listing.node));
  if (const auto why = TRY(why_it_waits(tx, policy, stock))) {
    verification = {VerificationState::waiting, fmt::format("It waits, because {}.", *why)};
    return {};
  }
  verification = {VerificationState::running,
                  "Its GPUs, its disk and its link are being measured."};
  listing.cards = cards_in(stock.gpus);
  ++listing.attempts;
  return {};
}

Result<> file_verification(Tx& tx, const Policy& policy, const catalog::Listing& listing) {
  TRY(tx.update(listing));
  TRY(fleet::desired_changed(tx, listing.node));
  return capacity::observe(tx, policy, listing.node);
}

}  // namespace

Result<protocol::Desired> desired_state(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                        const fleet::Node& node) {
  protocol::Desired desired = TRY(repair::desired_state(tx, policy, sealer, node));
  if (!node.supplier) return desired;
  const catalog::Listing listing = TRY(catalog::listing_of(tx, node.id));
  if (listing.verification.state != VerificationState::running) return desired;
  protocol::Task& task = desired.tasks.emplace_back(task_of(listing), protocol::TaskKind::measure);
  for (const std::string& card : listing.cards) task.gpus.push_back(card.substr(0, card.find(' ')));
  return desired;
}

Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const protocol::Report& report,
                                        std::string_view seen_from) {
  protocol::Receipt receipt = TRY(repair::accept_report(tx, policy, node, report, seen_from));
  auto listing =
      receipt.accepted ? TRY(tx.find<catalog::Listing>("WHERE node = ?", node)) : std::nullopt;
  if (!listing) return receipt;
  const std::string before = json::print(listing->verification);
  TRY(review(tx, policy, *listing, report));
  if (json::print(listing->verification) != before) TRY(file_verification(tx, policy, *listing));
  return receipt;
}

Result<> verify_again(Tx& tx, const Policy& policy, const NodeId& node) {
  for (const repair::Repair& open : TRY(repair::open_on(tx, node))) {
    if (needs_a_person(open.state))
      TRY(repair::act_on(tx, policy, open, {protocol::RepairVerb::validate}, "its supplier"));
  }
  TRY(fleet::lock(tx, node));
  catalog::Listing listing = TRY(catalog::listing_of(tx, node));
  if (listing.verification.state <= VerificationState::running) return {};
  listing.verification = {VerificationState::waiting, "It waits for the node's next report."};
  return file_verification(tx, policy, listing);
}

}  // namespace sublet::control::market
