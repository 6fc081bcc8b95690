#include "control/fleet/deliveries.hpp"

#include "base/text.hpp"
#include "control/fleet/nodes.hpp"
#include "planning/economics.hpp"

namespace sublet::control::fleet {

using protocol::InventoryEntry;

Result<std::optional<InventoryEntry>> delivery_of(Tx& tx, std::string_view name) {
  return tx.find<InventoryEntry>("WHERE name = ?", name);
}

Result<store::PageOf<InventoryEntry>> deliveries(Tx& tx, const store::PageRequest& page) {
  return store::page<InventoryEntry>(tx, page, store::Where());
}

Result<std::vector<InventoryEntry>> not_joined(Tx& tx) {
  return tx.all<InventoryEntry>("WHERE delivered_at <= ? AND name NOT IN (SELECT name FROM nodes)",
                                tx.now());
}

Result<> record_delivery(Tx& tx, const InventoryEntry& entry) {
  TRY(about("name", check_slug(entry.name)));
  TRY(about("region", check_slug(entry.region)));
  TRY(about("gpu_model", check_label(entry.gpu_model)));
  if (entry.gpus < 1 || entry.gpus > 64) return invalid("gpus: a node has 1 to 64");
  TRY(about("purchase_price", planning::check_cost_amount(entry.purchase_price.value_or(Money()))));
  TRY(about("life_months", planning::check_life(entry.life_months)));
  if (const auto joined =
          TRY(tx.find<Node>("WHERE name = ? AND removed = 0 AND supplier IS NULL", entry.name))) {
    Node node = TRY(lock(tx, joined->id));
    TRY(set_region(tx, node, entry.region));
  }
  TRY(tx.execute("DELETE FROM inventory WHERE name = ?", entry.name));
  return tx.insert(entry);
}

Result<InventoryEntry> remove_delivery(Tx& tx, std::string_view name) {
  auto entry = TRY(delivery_of(tx, name));
  if (!entry) return not_found("the inventory has no server \"{}\"", text::printable(name));
  TRY(tx.execute("DELETE FROM inventory WHERE name = ?", name));
  return *std::move(entry);
}

}  // namespace sublet::control::fleet
