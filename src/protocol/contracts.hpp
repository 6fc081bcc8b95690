// Who sells, who buys, on what terms and with what tax.
#pragma once

#include "protocol/pricing.hpp"

namespace sublet::protocol {

struct LegalDetails {
  std::optional<std::string> name;
  std::optional<std::string> address;
  std::optional<std::string> country;
  std::optional<std::string> subdivision;
  std::optional<std::string> tax_id;
  std::optional<std::string> reference;

  static constexpr Note kNotes[] = {
      {"name", "The legal name, in any script."},
      {"address", "Up to 500 bytes, on several lines."},
      {"country", "An ISO 3166 code, such as `DE`."},
      {"subdivision", "A state or a province, such as `QC`."},
      {"reference", "A buyer's purchase order, or the seller's registration number."}};
};
SUBLET_RECORD(LegalDetails, name, address, country, subdivision, tax_id, reference)

struct Seller {
  LegalDetails details;
  std::optional<std::string> bank_details;

  static constexpr Note kNotes[] = {
      {"details", "With no `name`, the brand's is used."},
      {"bank_details", "How to pay by transfer, in up to 1000 bytes. Customers see it."}};
};
SUBLET_RECORD(Seller, details, bank_details)

struct TaxRate {
  std::string jurisdiction;
  std::string name;
  Percent rate;
  bool reverse_charge = false;

  static constexpr Note kNotes[] = {
      {"jurisdiction", "A country, or a part of one: `DE`, `CA-QC`. A buyer pays each that fits."},
      {"name", "Such as `VAT`."},
      {"reverse_charge",
       "Whether a buyer in another country than the seller's, with a checked tax id, pays it "
       "itself."}};
};
SUBLET_RECORD(TaxRate, jurisdiction, name, rate, reverse_charge)

// A tax as it falls on one buyer.
struct Tax {
  std::string jurisdiction;
  std::string name;
  Percent rate;
  bool reverse_charged = false;
  Money amount;
};
SUBLET_RECORD(Tax, jurisdiction, name, rate, reverse_charged, amount)

inline std::string describe(const Tax& tax) {
  return fmt::format("{} {}% ({}){}", tax.name, tax.rate, tax.jurisdiction,
                     tax.reverse_charged ? ", reverse charge" : "");
}

SUBLET_ENUM(PaymentMode, prepaid, postpaid)
SUBLET_ENUM(AccountUse, customer, internal, maintenance)

// What only staff can set.
struct Contract {
  PaymentMode mode{};
  Money credit_limit;
  int due_days = 14;
  Percent discount;
  AccountUse use{};
  bool tax_id_checked = false;
  std::optional<std::string> tax_exemption;

  static constexpr Note kNotes[] = {
      {"credit_limit", "When postpaid, as is `due_days`."},
      {"discount", "Off the public offers' prices, for what is ordered from now on."},
      {"use", "The operator's own leases are free, and never count as paid occupancy."},
      {"tax_id_checked", "Needed for reverse charge. A new tax id or country clears it."},
      {"tax_exemption", "A reason, which invoices print in place of any tax."}};
};
SUBLET_RECORD(Contract, mode, credit_limit, due_days, discount, use, tax_id_checked, tax_exemption)

struct ContractChange {
  std::optional<PaymentMode> mode;
  std::optional<Money> credit_limit;
  std::optional<int> due_days;
  std::optional<Percent> discount;
  std::optional<AccountUse> use;
  std::optional<bool> tax_id_checked;
  std::optional<std::string> tax_exemption;

  static constexpr Note kNotes[] = {{"tax_exemption", "Empty text removes it."}};
};
SUBLET_RECORD(ContractChange, mode, credit_limit, due_days, discount, use, tax_id_checked,
              tax_exemption)

struct BillingAlerts {
  Duration warn_before = 24h;
  std::optional<Money> default_budget;

  static constexpr Note kNotes[] = {
      {"warn_before",
       "Warns when the credit will last less than this, such as `24h`. `0s` never does."},
      {"default_budget", "The monthly budget of each project that has none of its own."}};
};
SUBLET_RECORD(BillingAlerts, warn_before, default_budget)

struct BillingAccount {
  OrgId org;
  LegalDetails details;
  Contract contract;
  BillingAlerts alerts;
  std::vector<Tax> taxes;
  std::optional<std::string> bank_details;

  static constexpr Note kNotes[] = {{"taxes", "What an invoice issued now would carry."},
                                    {"bank_details", "The seller's."}};
};
SUBLET_RECORD(BillingAccount, org, details, contract, alerts, taxes, bank_details)

}  // namespace sublet::protocol
