// Tax on invoices, and invoices as PDF and FOCUS.
#include <regex>

#include "base/text.hpp"
#include "billing/books.hpp"
#include "control/billing/verification.hpp"
#include "host/process.hpp"

namespace sublet {
namespace {

using protocol::Invoice;

class Documents : public BillingTest {
 public:
  void SetUp() override {
    set("PUT", "seller",
        R"({"details": {"name": "Nordlicht Rechenzentrum GmbH", "country": "DE", "tax_id": "DE123456789"}, "bank_details": "IBAN DE00 0000"})");
    set("POST", "tax-rates",
        R"({"jurisdiction": "DE", "name": "VAT", "rate": "19", "reverse_charge": true})");
    set("POST", "tax-rates",
        R"({"jurisdiction": "fr", "name": "TVA", "rate": "20", "reverse_charge": true})");
  }
  Invoice invoice_for(const std::string& details, const std::string& contract = "{}") {
    must(alice.fetch("PUT", "/v1/billing/details", details));
    set("PATCH", "organisations/alice/contract", contract);
    set("POST", "organisations/alice/fees", R"({"description": "=Support", "amount": "100"})");
    return verified(alice, must(cloud.invoice(alice)).id);
  }
  std::string read_pdf(const std::string& path,
                       const host::Arguments& reader = {"pdftotext", "-layout", "-", "-"}) {
    return must(host::run({.arguments = reader, .input = must(alice.fetch("GET", path))}));
  }
};
ON_BOTH_DATABASES(Documents);

TEST_P(Documents, CarryTheTaxOfTheBuyersJurisdiction) {
  constexpr const char* kChecked = R"({"tax_id_checked": true})";
  EXPECT_EQ(invoice_for("{}").total, money("119"));
  EXPECT_EQ(invoice_for(R"({"country": "DE", "tax_id": "DE1"})", kChecked).total, money("119"));
  // The check of the German number says nothing of this one.
  EXPECT_EQ(invoice_for(R"({"country": "FR", "tax_id": "FR1"})").total, money("120"));
  const Invoice reversed = invoice_for(R"({"country": "FR", "tax_id": "FR1"})", kChecked);
  EXPECT_EQ(reversed.total, money("100"));
  EXPECT_THAT(read_pdf(fmt::format("/v1/invoices/{}/pdf", reversed.id)),
              AllOf(HasSubstr("Reverse charge"), HasSubstr("FR1"), HasSubstr("DE123456789")));
  EXPECT_THAT(invoice_for(R"({"country": "US"})").taxes, IsEmpty());
  EXPECT_EQ(invoice_for(R"({"country": "DE"})", R"({"tax_exemption": "A university"})").total,
            money("100"));
  EXPECT_THAT(refusal(alice.fetch("PUT", "/v1/billing/details", R"({"country": "UK"})")),
              HasSubstr("such as DE, GB or US"));
}

TEST_P(Documents, DoNotVerifyWithATaxThatTheirRateDoesNotGive) {
  auto evidence = alice.get<protocol::InvoiceEvidence>(
      fmt::format("/v1/invoices/{}/evidence", invoice_for("{}").id));
  evidence.invoice.text.replace(evidence.invoice.text.find(R"("19.00")"), 3, R"("20)");
  EXPECT_THAT(refusal(control::billing::verify(evidence, {})),
              HasSubstr("VAT is 20.00, but its rate gives 19.00"));
}

TEST_P(Documents, NeverChangeOnceIssued) {
  const Invoice invoice = invoice_for(R"({"name": "Before Ltd"})");
  invoice_for(R"({"name": "After Ltd", "country": "FR"})");
  EXPECT_EQ(json::print(verified(alice, invoice.id)), json::print(invoice));
}

TEST_P(Documents, AsPdfKeepNamesInAnyScriptAndMarkupAsText) {
  const Invoice invoice = invoice_for(
      R"({"name": "株式会社 雲計算 <b>&amp;", "address": "Вычисления\n서울특별시\nΑθήνα\nشركة\nभारत"})");
  const std::string path = fmt::format("/v1/invoices/{}/pdf", invoice.id);
  EXPECT_THAT(read_pdf(path),
              AllOf(HasSubstr("株式会社"), HasSubstr("<b>&amp;"), HasSubstr("Вычисления"),
                    HasSubstr("서울특별시"), HasSubstr("Αθήνα"), HasSubstr("Invoice 1"),
                    HasSubstr("119.00")));
  EXPECT_THAT(read_pdf(path, {"pdffonts", "-"}),
              AllOf(HasSubstr("CJK"), HasSubstr("Devanagari"),
                    Not(testing::ContainsRegex(" no +(yes|no) +(yes|no) +[0-9]"))));
}

TEST_P(Documents, AsPdfRunOnToMorePagesAndLoseNoLine) {
  for (int count = 1; count <= 60; ++count)
    set("POST", "organisations/alice/fees",
        fmt::format(R"({{"description": "Visit {}.", "amount": "20"}})", count));
  const Invoice invoice = must(cloud.invoice(alice));
  const std::string text = read_pdf(fmt::format("/v1/invoices/{}/pdf", invoice.id));
  for (int count = 1; count <= 60; ++count)
    EXPECT_THAT(text, HasSubstr(fmt::format("Visit {}.", count)));
  EXPECT_THAT(text, AllOf(HasSubstr("page 3"), HasSubstr("1,428.00"), HasSubstr("428.00"),
                          HasSubstr("IBAN DE00 0000")));
  const auto note = must(cloud.admin.send<protocol::CreditNote>(
      "POST", fmt::format("/operator/v1/invoices/{}/credit-notes", invoice.id),
      protocol::NewCreditNote{"One visit too many", money("20")}));
  EXPECT_THAT(read_pdf(fmt::format("/v1/credit-notes/{}/pdf", note.id)),
              AllOf(HasSubstr("Credit note CN-1"), HasSubstr("Invoice 1 of"), HasSubstr("23.80")));
}

// The rules of FOCUS 1.2 that bear on our rows. Returns the first that a row breaks.
std::string broken_focus_rule(std::map<std::string, std::string> row) {
  const auto is = [&](const std::string& column, const char* pattern) {
    return std::regex_match(row.at(column), std::regex(pattern));
  };
  for (const std::string_view column : text::words(
           "BillingAccountId InvoiceIssuerName ProviderName PublisherName ServiceName InvoiceId")) {
    if (!is(std::string(column), ".+")) return std::string(column);
  }
  for (const std::string_view column : text::words(
           "BillingAccountName ChargeClass ChargeDescription PricingQuantity PricingUnit")) {
    if (!row.contains(std::string(column))) return std::string(column);
  }
  for (const char* column : {"BilledCost", "ContractedCost", "EffectiveCost", "ListCost"}) {
    if (!is(column, R"(-?\d+(\.\d+)?)")) return column;
  }
  for (const std::string period : {"BillingPeriod", "ChargePeriod"}) {
    constexpr const char* kTime = R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)";
    if (!is(period + "Start", kTime) || !is(period + "End", kTime) ||
        row[period + "Start"] >= row[period + "End"])
      return period;
  }
  for (const auto& [column, pattern] : {std::pair{"BillingCurrency", "[A-Z]{3}"},
                                        {"ChargeCategory", "Usage|Purchase|Tax|Credit|Adjustment"},
                                        {"ChargeClass", "|Correction"},
                                        {"ChargeFrequency", "One-Time|Recurring|Usage-Based"},
                                        {"ServiceCategory", "Compute|Storage|Networking|Other"}}) {
    if (!is(column, pattern)) return column;
  }
  const bool is_priced = is("ChargeCategory", "Usage|Purchase");
  for (const char* column : {"PricingQuantity", "PricingUnit", "PricingCategory", "ListUnitPrice",
                             "ContractedUnitPrice", "SkuId", "SkuPriceId"}) {
    if (row.at(column).empty() == is_priced) return column;
  }
  if (row.at("ConsumedQuantity").empty() == is("ChargeCategory", "Usage"))
    return "ConsumedQuantity";
  for (const std::string kind : {"List", "Contracted"}) {
    if (is_priced &&
        money(row[kind + "UnitPrice"]).scaled(money(row["PricingQuantity"]).count(6), 1'000'000) !=
            money(row[kind + "Cost"]))
      return kind + "Cost";
  }
  return "";
}

TEST_P(Documents, AsFocusKeepItsRulesAndAddUpToTheInvoice) {
  set("PATCH", "offers/h100",
      R"({"meters": [{"meter": "storage", "price": "0.10", "unit": "GiB-month"}]})");
  set("PATCH", "organisations/alice/contract", R"({"discount": "10"})");
  set("POST", "organisations/alice/credits", R"({"amount": "5", "expires_at": "2027-06-01"})");
  cloud.launch(alice);
  run_until("2027-03-10T19:20:07Z");
  const Invoice invoice = invoice_for("{}");
  const std::string csv =
      must(alice.fetch("GET", fmt::format("/v1/invoices/{}/focus.csv", invoice.id)));
  EXPECT_THAT(csv, AllOf(testing::StartsWith("\"BilledCost\""), HasSubstr("\"'=Support\"")));
  Sheet sheet = sheet_of(csv);
  ASSERT_THAT(sheet, SizeIs(5));
  EXPECT_EQ(sum_of(sheet, "BilledCost"), invoice.total);

  const auto note = must(cloud.admin.send<protocol::CreditNote>(
      "POST", fmt::format("/operator/v1/invoices/{}/credit-notes", invoice.id),
      protocol::NewCreditNote{"All"}));
  std::ranges::move(
      sheet_of(must(alice.fetch("GET", fmt::format("/v1/credit-notes/{}/focus.csv", note.id)))),
      std::back_inserter(sheet));
  EXPECT_EQ(sum_of(sheet, "BilledCost"), Money());
  for (const auto& row : sheet)
    EXPECT_EQ(broken_focus_rule(row), "") << row.at("ChargeDescription");
  sheet[0]["ChargeCategory"] = "Rent";
  EXPECT_EQ(broken_focus_rule(sheet[0]), "ChargeCategory");
}

}  // namespace

}  // namespace sublet
