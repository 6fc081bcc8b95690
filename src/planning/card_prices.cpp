#include "planning/card_prices.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::planning {

Result<> CardPrices::take(Price price) {
  if (price.amount < Money() || price.amount > Money::of(1'000'000'000))
    return invalid("price: use 0 to 1000000000");
  if (!price.label.empty() && std::ranges::count(price.label, '=') != 1)
    return invalid("node_label: \"{}\" is not KEY=VALUE", text::printable(price.label));
  for (const Price& other : prices_) {
    if (text::lower(other.model) == text::lower(price.model) && other.label == price.label &&
        other.amount != price.amount)
      return invalid("price: the same cards already cost {}", other.amount);
  }
  prices_.push_back(std::move(price));
  return {};
}

Result<> CardPrices::add(std::string_view typed) {
  const size_t last = typed.rfind('=');
  const std::string subject(typed.substr(0, last == typed.npos ? 0 : last));
  const Money amount = TRY(Money::parse(typed.substr(last + 1)));
  return take(subject.contains('=') ? Price{"", subject, amount} : Price{subject, "", amount});
}

Result<> CardPrices::add_sheet(std::string_view bytes, const csv::Options& options) {
  static constexpr csv::Column kColumns[] = {{"gpu_model", csv::Kind::text, false, "model gpu"},
                                             {"node_label", csv::Kind::text, false, "label"},
                                             {"price", csv::Kind::number, true, "pricepergpuhour"}};
  const csv::Table table = TRY(csv::read(bytes, kColumns, options));
  csv::Problems problems(kColumns);
  for (const csv::Row& row : table.rows) {
    const Result<> taken = [&]() -> Result<> {
      return take({TRY(row.get("gpu_model")).value_or(""), TRY(row.get("node_label")).value_or(""),
                   TRY(row.get<Money>("price")).value_or(Money())});
    }();
    if (!taken) problems.add(row.number, taken.error().detail);
  }
  return problems.check();
}

Result<Money> CardPrices::of(const protocol::CardTime& card) const {
  std::vector<std::string> labels;
  labels.reserve(card.node_labels.size());
  for (const auto& [key, value] : card.node_labels)
    labels.push_back(fmt::format("{}={}", key, value));
  const auto rank = [](const Price& price) {
    return std::pair(!price.label.empty(), text::words(price.model).size());
  };
  std::vector<Price> fitting = prices_;
  std::erase_if(fitting, [&](const Price& price) {
    return !is_model(price.model, card.model) ||
           (!price.label.empty() && std::ranges::count(labels, price.label) == 0);
  });
  std::ranges::sort(fitting, std::greater(), rank);
  const auto named = [&] {
    return text::printable(fmt::format("the {} of node {}{}", card.model, card.node,
                                       labels.empty() ? "" : " (" + text::join(labels, ", ") + ")"),
                           600);
  };
  if (fitting.empty()) return invalid("no price fits {}; add --price MODEL=AMOUNT", named());
  for (const Price& other : fitting) {
    if (rank(other) == rank(fitting.front()) && other.amount != fitting.front().amount)
      return invalid("both {} and {} fit {}; remove one", fitting.front().amount, other.amount,
                     named());
  }
  return fitting.front().amount;
}

}  // namespace sublet::planning
