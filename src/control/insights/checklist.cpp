#include "control/insights/checklist.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/capacity/rooms.hpp"
#include "control/capacity/stock.hpp"
#include "control/catalog/offers.hpp"
#include "control/catalog/prices.hpp"
#include "control/contracts/legal_details.hpp"
#include "control/insights/economics.hpp"
#include "control/orders/offer_view.hpp"
#include "control/repair/automation.hpp"
#include "control/scheduling/headroom.hpp"
#include "control/servers/roll.hpp"
#include "control/storefront/settings.hpp"
#include "planning/economics.hpp"
#include "planning/rating.hpp"

namespace sublet::control::insights {
namespace {

using protocol::ChecklistItem;
using Topic = protocol::ChecklistTopic;

struct Premises {
  Result<int64_t> count(std::string_view rows) const {
    return tx.value<int64_t>(fmt::format("SELECT COUNT(*) FROM {}", rows));
  }

  Tx& tx;
  const Policy& policy;
  bool takes_cards;
  std::vector<capacity::Stock> fleet;
  std::vector<protocol::Offer> offers;  // Those on sale.
};

template <class... Args>
void say(std::vector<std::string>& lines, fmt::format_string<Args...> sentence, Args&&... args) {
  lines.push_back(fmt::format(sentence, std::forward<Args>(args)...));
}

Result<ChecklistItem> what_is_sold(const Premises& at) {
  ChecklistItem item{Topic::offers, "What is sold?"};
  for (const protocol::Offer& offer : at.offers) {
    say(item.answer, "{}: {} on {}, {}, at {} {} a GPU-hour{}. {} free.", offer.id,
        name_of(offer.product), offer.gpu_model, name_of(offer.isolation), offer.price_per_gpu_hour,
        offer.currency, offer.private_to ? ", to one customer" : "",
        text::count_of(offer.available_gpus, "GPU"));
    if (!offer.per_gpu)
      say(item.to_do, "No node can serve {}. Join one, or withdraw the offer.", offer.id);
    if (offer.simulated)
      say(item.to_do, "{} may be given simulated GPUs. Unset fleet.sell_simulated.", offer.id);
  }
  const int64_t models = TRY(at.count("models WHERE org IS NULL"));
  const int64_t listings = TRY(at.count("listings WHERE terms IS NOT NULL"));
  if (models > 0) say(item.answer, "Tokens of {}.", text::count_of(models, "model"));
  if (listings > 0) say(item.answer, "{} from suppliers.", text::count_of(listings, "listing"));
  if (item.answer.empty()) {
    say(item.answer, "Nothing yet.");
    say(item.to_do, "Put an offer on sale with `sublet admin offers create`.");
  }
  if (!at.policy.clusters.programs.empty()) say(item.answer, "Managed Kubernetes clusters.");
  if (at.policy.storage.objects) say(item.answer, "Buckets.");
  const protocol::SignUpPolicy sign_up = TRY(storefront::sign_up_policy(at.tx));
  say(item.answer, "Sign-up is set to `{}`.", name_of(sign_up.mode));
  return item;
}

Result<ChecklistItem> when_billing_runs(const Premises& at) {
  const BillingPolicy& billing = at.policy.billing;
  ChecklistItem item{Topic::billing, "When does billing start and stop?"};
  say(item.answer,
      "It starts when a lease has passed its hand-over checks and SSH answers. A start that makes "
      "no progress for {} fails, and costs nothing.",
      in_words(at.policy.leases.start_timeout));
  say(item.answer,
      "It stops at the request to stop or terminate. Only time that the node vouches for is "
      "billed, and nodes report every {}. A fixed term is owed to its end.",
      in_words(at.policy.fleet.report_every));
  for (const protocol::Offer& offer : at.offers) {
    if (offer.billed_by == protocol::BillingUnit::minute)
      say(item.answer, "{} rounds each run up to a minute.", offer.id);
  }
  say(item.answer,
      "An order needs credit for {}. A lease whose credit runs out is stopped, and its disk is "
      "kept for {}.",
      in_words(billing.least_credit), in_words(at.policy.leases.keep_stopped));
  say(item.answer, "Invoices are in {}, and {}.", billing.currency,
      billing.closes_months
          ? fmt::format("are issued {} after each month ends", in_words(billing.close_after))
          : "are issued only when staff ask");
  const protocol::Seller seller = TRY(contracts::seller(at.tx));
  if (!seller.details.address)
    say(item.to_do, "Invoices have no address of yours. Give one with `sublet admin seller`.");
  if (!at.takes_cards && !seller.bank_details)
    say(item.to_do,
        "Customers have no way to pay. Set the `stripe` keys, or give bank details with `sublet "
        "admin seller`.");
  say(item.answer, "{} set.", text::count_of(TRY(at.count("tax_rates")), "tax rate"));
  return item;
}

Result<ChecklistItem> how_tenants_are_kept_apart(const Premises& at) {
  ChecklistItem item{Topic::isolation, "How are isolation and wiping proved?"};
  std::map<protocol::Isolation, std::string> classes;
  for (const protocol::Offer& offer : at.offers)
    classes.emplace(offer.isolation, offer.isolation_terms.summary);
  for (const auto& [isolation, summary] : classes) {
    say(item.answer, "`{}`: {}", name_of(isolation), summary);
    if (isolation == protocol::Isolation::dedicated) continue;
    int64_t nodes = 0, passed = 0;
    for (const capacity::Stock& stock : at.fleet) {
      nodes += stock.alike;
      if (std::ranges::any_of(stock.gpus, [&](const fleet::Gpu& gpu) {
            return std::ranges::count(gpu.facts.classes, isolation) > 0;
          }))
        passed += stock.alike;
    }
    say(item.answer,
        "`{}` is sold only where `sublet gpu-check` has passed on the current driver: {} of {}.",
        name_of(isolation), passed, text::count_of(nodes, "node"));
    if (passed == 0)
      say(item.to_do, "Run `sublet gpu-check` on a node that is to sell `{}`.", name_of(isolation));
  }
  const int64_t wipes = TRY(at.count("wipe_receipts")),
                failing = TRY(at.count("wipe_receipts WHERE result = 'failed'"));
  say(item.answer,
      "Each start leaves a receipt of the checks that it passed, which its customer can read: {} "
      "so far.",
      TRY(at.count("hand_overs")));
  say(item.answer,
      "A GPU is sold again only when its node has confirmed the wipe and seen it empty. Each wipe "
      "leaves a receipt: {} so far.",
      wipes);
  if (wipes == 0)
    say(item.to_do,
        "Nothing has been wiped yet. Launch a lease, terminate it, and read its receipt.");
  if (failing > 0)
    say(item.to_do, "See to {} in the failed state.", text::count_of(failing, "wipe"));
  return item;
}

Result<ChecklistItem> how_faults_are_handled(const Premises& at) {
  const RepairPolicy& policy = at.policy.repair;
  ChecklistItem item{Topic::repair, "How do unhealthy GPUs leave and return?"};
  say(item.answer,
      "A GPU leaves sale with the report of its fault, and a node after {} of silence.",
      in_words(at.policy.fleet.silent_after));
  say(item.answer,
      "It gets up to {} and {}, and then waits for a person. Healthy leases have {} of notice "
      "before a reboot.",
      text::count_of(policy.most_resets, "reset"), text::count_of(policy.most_reboots, "reboot"),
      in_words(policy.notice));
  say(item.answer,
      "It returns only when it has passed validation, which idle GPUs also have every {}.",
      in_words(policy.validate_every));
  say(item.answer, "{} open now.",
      text::count_of(TRY(at.count("repairs WHERE closed_at IS NULL")), "repair"));
  if (const protocol::Automation state = TRY(repair::automation(at.tx)); state.halted)
    say(item.to_do, "Automatic repairs are halted: {}",
        state.reason.value_or("no reason was given"));
  return item;
}

Result<ChecklistItem> what_breaks_even(const Premises& at) {
  ChecklistItem item{Topic::economics, "What occupancy breaks even?"};
  // Before a launch there is nothing to measure, so it is today's fleet at the lowest public price.
  protocol::CapacityPlan plan{
      0,  planning::kHoursInMonth, Percent::all(), Percent::all(), Percent::all(),
      {}, TRY(all_costs(at.tx))};
  for (const capacity::Stock& stock : at.fleet) plan.gpus += std::ssize(stock.gpus) * stock.alike;
  for (const protocol::Offer& offer : at.offers) {
    if (!offer.private_to && offer.price_per_gpu_hour > Money())
      plan.price_per_gpu_hour = std::min(
          offer.price_per_gpu_hour, plan.price_per_gpu_hour.value_or(offer.price_per_gpu_hour));
  }
  if (plan.costs.empty())
    say(item.to_do, "No costs are known. Load them with `sublet admin import costs`.");
  if (plan.costs.empty() || plan.gpus == 0 || !plan.price_per_gpu_hour) {
    say(item.answer, "That needs GPUs, costs and a public price.");
    return item;
  }
  const protocol::Outlook outlook =
      TRY(planning::outlook_of(plan, at.policy.billing.currency_decimals));
  const auto even = outlook.break_even_occupancy;
  say(item.answer,
      "{}, with {} at the lowest public price of {} {} a GPU-hour, and fixed costs of {} a month.",
      even ? fmt::format("{}%", *even) : "None", text::count_of(plan.gpus, "GPU"),
      *plan.price_per_gpu_hour, at.policy.billing.currency,
      describe(at.policy.billing, outlook.fixed_cost));
  say(item.answer,
      "That is if every GPU is healthy and every occupied hour is paid for. `sublet admin "
      "economics` uses the measured rates.");
  if (!even || *even > Percent::all())
    say(item.to_do, "Even a full fleet makes a loss at that price.");
  return item;
}

Result<ChecklistItem> when_capacity_runs_out(const Premises& at) {
  const PlacementPolicy& policy = at.policy.placement;
  ChecklistItem item{Topic::capacity, "What happens when capacity runs out?"};
  say(item.answer, "Interruptible leases give way, with {} of notice.", in_words(policy.notice));
  say(item.answer,
      "Beyond that an order is refused with `insufficient_capacity` and the alternatives, or waits "
      "for up to {} if it asks to. `sublet admin demand` counts both.",
      in_words(policy.longest_wait));
  for (const protocol::Pool& pool : TRY(scheduling::pools(at.tx))) {
    say(item.answer, "{} in {}: {} of {} free, and {} kept spare for faults.", pool.gpu_model,
        pool.region, pool.free, pool.gpus, pool.spare);
    if (pool.spare < pool.headroom)
      say(item.to_do, "{} in {} has only {} of its {} spares.", pool.gpu_model, pool.region,
          pool.spare, pool.headroom);
  }
  return item;
}

Result<ChecklistItem> how_it_is_run(const Premises& at) {
  ChecklistItem item{Topic::operations, "What keeps it running?"};
  const auto all = TRY(servers::all_servers(at.tx));
  say(item.answer, "{} on {}.",
      text::count_of(std::ranges::count(all, true, &protocol::Server::online), "server"),
      at.tx.connection().dialect() == store::Dialect::sqlite ? "SQLite" : "PostgreSQL");
  for (const protocol::Server& server : all) {
    if (!server.online)
      say(item.to_do, "{} ({}) is silent. Start it, or remove it.", server.name, server.id);
    for (const std::string& problem : server.problems)
      say(item.to_do, "{}: {}.", server.name, problem);
  }
  const std::optional<Time> backup = TRY(servers::last_backup(at.tx));
  if (backup) say(item.answer, "The last backup was on {}.", in_words(*backup));
  if (!backup || at.tx.now() - *backup > 48h)
    say(item.to_do,
        "There is no backup from the last two days. Run `sublet admin database backup` daily.");
  if (!at.policy.site.tenant_url.starts_with("https:"))
    say(item.to_do, "Customers reach {} with no TLS. Set listeners.tenant.public_url.",
        at.policy.site.tenant_url);
  if (!at.policy.site.sends_mail)
    say(item.to_do, "No mail is sent, so customers get no invoices or warnings. Set mail.url.");
  return item;
}

}  // namespace

Result<protocol::Checklist> launch_checklist(Tx& tx, const Policy& policy, bool takes_cards) {
  Premises at{tx, policy, takes_cards, TRY(capacity::sample_fleet(tx))};
  for (const catalog::Offer& offer : TRY(tx.all<catalog::Offer>("WHERE on_sale = 1 ORDER BY id")))
    at.offers.push_back(
        orders::view_of(policy, offer, TRY(catalog::prices_at(tx, offer.id, tx.now())), at.fleet));
  protocol::Checklist list{.ready = true};
  for (auto* answer :
       {&what_is_sold, &when_billing_runs, &how_tenants_are_kept_apart, &how_faults_are_handled,
        &what_breaks_even, &when_capacity_runs_out, &how_it_is_run}) {
    list.items.push_back(TRY(answer(at)));
    list.ready &= list.items.back().to_do.empty();
  }
  return list;
}

}  // namespace sublet::control::insights
