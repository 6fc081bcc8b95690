#include "planning/invoice_lines.hpp"

#include "base/wording.hpp"
#include "planning/rating.hpp"

namespace sublet::planning {
namespace {

using protocol::InvoiceLine;
using protocol::Item;

std::string description_of(const InvoiceLine& line) {
  if (line.item == Item::fee || line.item == Item::service_credit) return line.description;
  if (line.item == Item::promotion) return "Promotional credit";
  const std::string offer = line.offer.value_or("");
  if (line.item == Item::gpu) {
    const auto term = line.term.value_or(protocol::Term::on_demand);
    return fmt::format(
        "{}: {} × {}{}", line.lease_name.value_or(""), Eighths{*line.gpu_eighths}, offer,
        term == protocol::Term::on_demand ? "" : fmt::format(" for {}", describe(term)));
  }
  constexpr std::string_view kMeters[] = {"",
                                          "storage",
                                          "egress",
                                          "addresses",
                                          "vCPUs",
                                          "RAM",
                                          "input tokens",
                                          "cached input tokens",
                                          "output tokens"};
  return fmt::format("{}: {}", line.lease_name.value_or(offer),
                     kMeters[static_cast<size_t>(line.item)]);
}

}  // namespace

Result<> InvoiceLines::add(InvoiceLine part) {
  const Key key{
      part.item,       part.lease,      part.project, part.offer,      Month::of(part.from),
      part.unit_price, part.list_price, part.term,    part.gpu_eighths};
  const auto [place, is_new] = places_.try_emplace(key, lines_.size());
  if (is_new || part.item >= Item::fee) {
    lines_.push_back(std::move(part));
    return {};
  }
  InvoiceLine& line = lines_[place->second];
  line.from = std::min(line.from, part.from);
  line.to = std::max(line.to, part.to);
  line.quantity += part.quantity;
  line.included += part.included;
  if (line.quantity > kMostQuantity) return invalid("its line's quantity is out of range");
  line.event_ids.insert(line.event_ids.end(), part.event_ids.begin(), part.event_ids.end());
  return {};
}

std::vector<InvoiceLine> InvoiceLines::rounded(int decimals) const {
  std::vector<InvoiceLine> lines = lines_;
  for (InvoiceLine& line : lines) {
    const Unit unit = unit_of(line.item);
    line.description = description_of(line);
    line.unit = unit.name;
    line.units = Decimal::ratio(line.quantity - line.included, unit.base_units);
    line.amount = amount_of(line, decimals);
    if (line.item != Item::gpu) continue;
    line.price_per_gpu_hour = line.unit_price;
    line.seconds = line.quantity / *line.gpu_eighths;
  }
  return lines;
}

std::string description_of(const protocol::OutageCredited& credit) {
  return fmt::format("{}: service credit for an outage from {}", credit.lease_name,
                     in_words(credit.from));
}

std::string description_of(const protocol::UsageReversed& reversal) {
  return fmt::format("{}: time after a fault, from {}", reversal.lease_name,
                     in_words(reversal.from));
}

Money amount_of(const InvoiceLine& line, int decimals) {
  return rate(line.item, line.unit_price, line.quantity - line.included, decimals);
}

}  // namespace sublet::planning
