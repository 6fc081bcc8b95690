#include "base/calendar.hpp"
#include "control/fleet/deliveries.hpp"
#include "control/fleet/nodes.hpp"
#include "control/imports/loading.hpp"

namespace sublet::control::imports {
namespace {

constexpr csv::Column kNodeColumns[] = {
    {"name", csv::Kind::text, true, "node nodename host hostname server"},
    {"gpu_model", csv::Kind::text, true, "model gputype"},
    {"gpus", csv::Kind::number, true, "gpucount"},
    {"region", csv::Kind::text, false, "site location"},
    {"delivered", csv::Kind::date, false, "deliveredat deliveredon deliverydate"},
    {"purchase_price", csv::Kind::number, false, "price cost"},
    {"life_months", csv::Kind::number, false, "months"}};

}  // namespace

Result<protocol::ImportReport> import_inventory(Tx& tx, const BillingPolicy& policy,
                                                const protocol::Import& request) {
  const auto take = [&](const csv::Row& row) -> Result<protocol::ImportedRow> {
    const std::string& name = row.cells.at("name");
    const auto before = TRY(fleet::delivery_of(tx, name));
    const fleet::Node node =
        TRY(tx.find<fleet::Node>("WHERE name = ? AND removed = 0", name)).value_or(fleet::Node());
    // An empty cell leaves what is known.
    auto entry = before.value_or(
        protocol::InventoryEntry{.name = name, .region = node.region, .delivered_at = tx.now()});
    entry.gpu_model = row.cells.at("gpu_model");
    entry.gpus = *TRY(row.get<int64_t>("gpus"));
    entry.region = TRY(row.get("region")).value_or(entry.region);
    entry.delivered_at = TRY(row.get<Time>("delivered")).value_or(entry.delivered_at);
    entry.life_months = TRY(row.get<int64_t>("life_months")).value_or(entry.life_months);
    if (const auto price = TRY(row.get<Money>("purchase_price"))) entry.purchase_price = price;
    TRY(fleet::record_delivery(tx, entry));
    return protocol::ImportedRow{
        .name = name,
        .action = action_from(before, entry),
        .detail = fmt::format("{} × {} in {}, delivered {}{}", entry.gpus, entry.gpu_model,
                              entry.region, format_date(entry.delivered_at),
                              entry.purchase_price
                                  ? fmt::format(", {} {} over {} months", *entry.purchase_price,
                                                policy.currency, entry.life_months)
                                  : "")};
  };
  return load(tx, policy, request, {kNodeColumns, take});
}

}  // namespace sublet::control::imports
