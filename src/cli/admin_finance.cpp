// sublet admin: credit, fees, the seller, tax rates and imports
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "protocol/imports.hpp"

namespace sublet::cli {
namespace {

using protocol::Seller;
using protocol::TaxRate;

SUBLET_ENUM(ImportKind, prices, costs, inventory)

constexpr Role kSide = Role::operator_;

auto printing_credit(const Given& given) {
  return [&](const auto& reply) {
    print_line(fmt::format("{} has {} {} of credit.", given.text("ORG"),
                           fine_amount(reply.available), reply.currency));
  };
}

Result<> credit(Api& api, const Given& given) {
  const std::optional<Money> amount = TRY(given.get<Money>("AMOUNT"));
  if (!amount)
    return show(given, api.get<protocol::Balance>(account_path(kSide, given, "/balance")),
                printing_credit(given));
  const protocol::NewCredit request{*amount, TRY(given.get("--note")),
                                    TRY(given.get<Time>("--expires"))};
  return show(given,
              api.send<protocol::Credit>("POST", account_path(kSide, given, "/credits"), request),
              printing_credit(given));
}

Result<> fee(Api& api, const Given& given) {
  const protocol::Fee request{given.text("--for"), *TRY(given.get<Money>("AMOUNT"))};
  return show(given,
              api.send<protocol::Credit>("POST", account_path(kSide, given, "/fees"), request),
              printing_credit(given));
}

Result<> seller(Api& api, const Given& given) {
  Seller now = TRY(api.get<Seller>("/operator/v1/seller"));
  if (given.values.size() > (given.has("--json") ? 1 : 0)) {
    now.details = TRY(with_details(given, now.details));
    if (given.has("--bank")) now.bank_details = text::join(given.all("--bank"), "\n");
    now = TRY(api.send<Seller>("PUT", "/operator/v1/seller", now));
  }
  return show(given, Result<Seller>(now), [](const Seller& shown) {
    std::vector<Row> rows;
    add_details(rows, shown.details);
    add_lines(rows, "Transfers to", shown.bank_details);
    rows.empty() ? tell("Nothing is set yet; see --help.") : print_rows(rows);
  });
}

const Row kTaxHeading{"JURISDICTION", "NAME", "RATE", "REVERSE CHARGE"};
Row tax_row(const TaxRate& tax) {
  return {tax.jurisdiction, tax.name, tax.rate.text() + "%", tax.reverse_charge ? "yes" : "no"};
}

Command tax_commands() {
  static const std::string kPath = "/operator/v1/tax-rates";
  const Option place = argument("JURISDICTION", "A country or a part of one: DE, CA-QC");
  return group(
      "taxes", "Set the tax rates of new invoices",
      {{"ls",
        "List tax rates",
        {json_flag()},
        as(kSide,
           [](Api& api, const Given& given) {
             return show_list(given, api.list<TaxRate>(kPath), kTaxHeading,
                              "There are no tax rates, so no tax is charged.", &tax_row);
           })},
       {"set",
        "Set a jurisdiction's rate",
        {place,
         argument("PERCENT", "Such as 19 or 8.875"),
         {"--name", "NAME", "What invoices call it (VAT)"},
         flag("--reverse-charge",
              "A business there with a checked tax id pays it itself, if you are abroad"),
         json_flag()},
        as(kSide,
           [](Api& api, const Given& given) -> Result<> {
             const TaxRate rate{given.text("JURISDICTION"),
                                TRY(given.get("--name")).value_or("VAT"),
                                *TRY(given.get<Percent>("PERCENT")), given.has("--reverse-charge")};
             return show(given, api.send<TaxRate>("POST", kPath, rate),
                         [](const TaxRate& set) { print_rows({kTaxHeading, tax_row(set)}); });
           })},
       {"rm",
        "Remove a jurisdiction's rate",
        {place, json_flag()},
        as(kSide, [](Api& api, const Given& given) {
          return show(given, api.remove<TaxRate>(path_to(kPath, given.text("JURISDICTION"))),
                      [](const TaxRate&) { print_line("Removed."); });
        })}});
}

void print_report(const protocol::ImportReport& report) {
  std::vector<Row> rows{{"ROW", "NAME", "ACTION", "READ AS"}};
  for (const protocol::ImportedRow& row : report.rows)
    rows.push_back(
        {std::to_string(row.row), row.name, std::string(name_of(row.action)), row.detail});
  print_rows(rows);
  if (!report.ignored_columns.empty())
    tell("These columns are not known, and were left out: " +
         text::join(report.ignored_columns, ", "));
  for (const std::string& doubt : report.doubts)
    tell((report.applied ? "Confirmed: " : "Needs --confirm-prices: ") + doubt);
  tell(report.applied ? "Imported." : "This was a dry run, and nothing was changed.");
}

Result<> import_file(Api& api, const Given& given) {
  const std::string& file = given.text("FILE");
  const protocol::Import request{
      crypto::to_base64(TRY(read_input(file, protocol::kMostImportBytes))), given.has("--dry-run"),
      given.has("--confirm-prices"), TRY(given.get<csv::DecimalMark>("--decimal-mark"))};
  auto report = api.send<protocol::ImportReport>(
      "POST", fmt::format("/operator/v1/imports/{}", name_of(*TRY(given.get<ImportKind>("WHAT")))),
      request);
  if (!report && (report.error().code == "bad_rows" || report.error().code == "invalid_value"))
    return invalid("nothing was imported from {}:\n{}", file, report.error().detail);
  return show(given, report, &print_report);
}

}  // namespace

std::vector<Command> admin_finance_commands() {
  std::vector<Option> details = details_options();
  details.insert(details.end(),
                 {{"--bank", "LINE", "A line of how to pay by transfer", Option::Kind::repeated},
                  json_flag()});
  return {{"credit",
           "Show, add or take away credit",
           {org_argument(),
            {"AMOUNT", "", "Such as 500 or -20.50; leave it out to see the balance"},
            {"--note", "TEXT", "A reason, which the customer can read"},
            {"--expires", "TIME", "Makes it promotional credit, which is lost then"},
            json_flag()},
           as(kSide, &credit),
           "For money that has arrived, use `sublet admin payments record`."},
          {"fee",
           "Charge a one-off fee",
           {org_argument(),
            argument("AMOUNT", "Before tax"),
            {"--for", "TEXT", "What the invoice calls it", Option::Kind::required},
            json_flag()},
           as(kSide, &fee)},
          balance_command(kSide),
          usage_command(kSide),
          billing_group(kSide),
          payments_group(kSide),
          invoices_group(kSide),
          export_command(kSide),
          {"seller", "Show or set your own details on invoices", details, as(kSide, &seller)},
          tax_commands(),
          {"import",
           "Load prices, costs or an inventory from CSV, whole or not at all",
           {argument("WHAT", "prices, costs or inventory"),
            argument("FILE", "As a spreadsheet saved it, or - for standard input"),
            flag("--dry-run", "Show what it would do"),
            flag("--confirm-prices", "Accept prices that are far off the others"),
            decimal_mark_option(), json_flag()},
           as(kSide, &import_file),
           "Columns, with the optional ones in brackets:\n"
           "  prices     offer, price, [item, gpu_model, unit, included, lot, effective]\n"
           "  costs      name, category, amount, [life_months, residual]\n"
           "  inventory  name, gpu_model, gpus, [region, delivered, purchase_price, life_months]"}};
}

}  // namespace sublet::cli
