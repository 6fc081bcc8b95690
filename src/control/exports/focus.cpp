#include "control/exports/focus.hpp"

#include "base/escaping.hpp"
#include "base/text.hpp"
#include "planning/rating.hpp"

namespace sublet::control::exports {
namespace {

using protocol::Invoice;
using protocol::Item;
using Row = std::map<std::string_view, std::string>;

constexpr std::string_view kColumns =
    "BilledCost BillingAccountId BillingAccountName BillingCurrency BillingPeriodEnd "
    "BillingPeriodStart "
    "ChargeCategory ChargeClass ChargeDescription ChargeFrequency ChargePeriodEnd "
    "ChargePeriodStart "
    "ConsumedQuantity ConsumedUnit ContractedCost ContractedUnitPrice EffectiveCost "
    "HostProviderName "
    "InvoiceDetailId InvoiceId InvoiceIssuerName ListCost ListUnitPrice PricingCategory "
    "PricingQuantity "
    "PricingUnit ProviderName PublisherName RegionId RegionName ResourceId ResourceName "
    "ResourceType "
    "ServiceCategory ServiceName ServiceProviderName SkuId SkuPriceId SubAccountId SubAccountName "
    "x_InvoiceNumber x_Term";

struct Service {
  std::string_view category, name, unit;
};

Service service_of(Item item) {
  constexpr Service kServices[] = {
      {"Compute", "GPU rental", "GPU-Hours"},
      {"Storage", "Storage", "GiB-Months"},
      {"Networking", "Egress", "GB"},
      {"Networking", "Addresses", "Address-Hours"},
      {"Compute", "vCPUs", "vCPU-Hours"},
      {"Compute", "RAM", "GiB-Hours"},
      {"AI and Machine Learning", "Input tokens", "1000000 Tokens"},
      {"AI and Machine Learning", "Cached input tokens", "1000000 Tokens"},
      {"AI and Machine Learning", "Output tokens", "1000000 Tokens"},
      {"Other", "Fees", "Units"},
      {"Other", "Credits", ""},
      {"Other", "Service credits", ""}};
  return kServices[static_cast<size_t>(item)];
}

std::string stamp(Time time) { return format_time(std::chrono::floor<std::chrono::seconds>(time)); }

class Sheet {
 public:
  Sheet(const Invoice& invoice, std::string id, std::string number, Month period)
      : invoice_(invoice), id_(std::move(id)), number_(std::move(number)), period_(period) {
    csv_ = text::csv_line({columns_.begin(), columns_.end()});
  }

  // What the row leaves out is that of a charge with no quantity, for the whole period.
  void add(Row row, Money amount) {
    const std::string cost = amount.text(invoice_.currency_decimals);
    row.insert({{"BilledCost", cost},
                {"EffectiveCost", cost},
                {"ListCost", cost},
                {"ContractedCost", cost},
                {"BillingAccountId", invoice_.org.text()},
                {"BillingAccountName", invoice_.customer},
                {"BillingCurrency", invoice_.currency},
                {"BillingPeriodStart", stamp(period_.begins())},
                {"BillingPeriodEnd", stamp(period_.ends())},
                {"ChargePeriodStart", stamp(period_.begins())},
                {"ChargePeriodEnd", stamp(period_.ends())},
                {"ChargeFrequency", "One-Time"},
                {"InvoiceId", id_},
                {"InvoiceDetailId", fmt::format("{}/{}", id_, ++rows_)},
                {"ServiceCategory", "Other"},
                {"x_InvoiceNumber", number_}});
    for (const char* party : {"InvoiceIssuerName", "ProviderName", "PublisherName",
                              "ServiceProviderName", "HostProviderName"})
      row[party] = invoice_.issuer;
    std::vector<std::string> cells;
    cells.reserve(columns_.size());
    for (const std::string_view column : columns_) cells.push_back(row[column]);
    csv_ += text::csv_line(cells);
  }

  void add_taxes(const std::vector<protocol::Tax>& taxes, int sign, std::string charge_class) {
    for (const protocol::Tax& tax : taxes) {
      if (tax.amount == Money()) continue;
      add({{"ChargeCategory", "Tax"},
           {"ChargeClass", charge_class},
           {"ServiceName", "Tax"},
           {"ChargeDescription", describe(tax)}},
          tax.amount.scaled(sign, 1));
    }
  }

  const std::string& csv() const { return csv_; }

 private:
  const std::vector<std::string_view> columns_ = text::words(kColumns);
  const Invoice& invoice_;
  std::string id_, number_;
  Month period_;
  int rows_ = 0;
  std::string csv_;
};

Result<Row> row_of(Tx& tx, const Invoice& invoice, const protocol::InvoiceLine& line) {
  const Service service = service_of(line.item);
  const bool is_usage = line.item < Item::fee;
  Row row{{"ChargeCategory", is_usage                 ? "Usage"
                             : line.item == Item::fee ? "Purchase"
                                                      : "Credit"},
          {"ChargeDescription", line.description},
          {"ChargePeriodStart", stamp(line.from)},
          {"ChargePeriodEnd", stamp(std::max(line.to, line.from + 1s))},
          {"ServiceCategory", std::string(service.category)},
          {"ServiceName", std::string(service.name)}};
  if (invoice.period && line.from < invoice.period->begins()) row["ChargeClass"] = "Correction";
  if (line.item >= Item::promotion) return row;

  // FOCUS wants the product of the columns as they are shown.
  const auto cost_at = [&](Money price) {
    const int64_t whole = line.units.value.count(0);
    return (price.scaled(whole, 1) +
            price.scaled((line.units.value - Money::of(whole)).count(6), 1'000'000))
        .text();
  };
  const std::string sku = fmt::format("{}/{}", line.offer.value_or("account"), name_of(line.item));
  row.insert(
      {{"PricingCategory", line.term == protocol::Term::interruptible ? "Dynamic" : "Standard"},
       {"PricingQuantity", line.units.text()},
       {"PricingUnit", std::string(service.unit)},
       {"ListUnitPrice", line.list_price.text()},
       {"ListCost", cost_at(line.list_price)},
       {"ContractedUnitPrice", line.unit_price.text()},
       {"ContractedCost", cost_at(line.unit_price)},
       {"SkuId", sku},
       {"SkuPriceId", fmt::format("{}@{}", sku, line.list_price)},
       {"SubAccountId", line.project->text()},
       {"SubAccountName", TRY(identity::project(tx, {invoice.org}, line.project->text())).name}});
  if (line.term) row["x_Term"] = name_of(*line.term);
  if (is_usage) {
    row["ChargeFrequency"] = "Usage-Based";
    row.insert({{"ConsumedQuantity",
                 Decimal::ratio(line.quantity, planning::unit_of(line.item).base_units).text()},
                {"ConsumedUnit", std::string(service.unit)}});
  }
  if (!line.lease) return row;
  const auto region = TRY(tx.value<std::string>(
      "SELECT region FROM leases JOIN nodes ON nodes.id = node WHERE leases.id = ?", *line.lease));
  row.insert({{"ResourceId", line.lease->text()},
              {"ResourceName", line.lease_name.value_or("")},
              {"ResourceType", "Lease"},
              {"RegionId", region},
              {"RegionName", region}});
  return row;
}

}  // namespace

Result<std::string> focus_csv(Tx& tx, const Invoice& invoice) {
  Sheet sheet(invoice, invoice.id.text(), std::to_string(invoice.number),
              invoice.period.value_or(Month::of(invoice.issued_at)));
  for (const protocol::InvoiceLine& line : invoice.lines)
    sheet.add(TRY(row_of(tx, invoice, line)), line.amount);
  sheet.add_taxes(invoice.taxes, 1, "");
  return sheet.csv();
}

std::string focus_csv(const Invoice& invoice, const protocol::CreditNote& note) {
  Sheet sheet(invoice, note.id.text(), protocol::number_of(note), Month::of(note.issued_at));
  sheet.add(
      {{"ChargeCategory", "Credit"},
       {"ChargeClass", "Correction"},
       {"ServiceName", "Credits"},
       {"ChargeDescription", fmt::format("Credit on invoice {}: {}", invoice.number, note.reason)}},
      -note.subtotal);
  sheet.add_taxes(note.taxes, -1, "Correction");
  return sheet.csv();
}

}  // namespace sublet::control::exports
