// balance, usage, billing and payments
#include <fcntl.h>

#include <unistd.h>
#include "base/text.hpp"
#include "base/wording.hpp"
#include "cli/money_commands.hpp"
#include "cli/tables.hpp"
#include "protocol/payments.hpp"

namespace sublet::cli {
namespace {

using protocol::BillingAccount;
using protocol::Payment;

void print_balance(const protocol::Balance& balance) {
  std::vector<Row> rows{{"Wallet", fine_amount(balance.wallet)}};
  for (const auto& [label, amount] : std::initializer_list<std::pair<const char*, Money>>{
           {"Promotional credit", balance.promotional},
           {"Not yet invoiced", -balance.unbilled},
           {"Held for fixed terms", -balance.held},
           {"Tax to come", -balance.tax}}) {
    if (amount != Money()) rows.push_back({label, fine_amount(amount)});
  }
  rows.push_back(
      {"Available", fmt::format("{} {}", fine_amount(balance.available), balance.currency)});
  if (balance.credit_limit > Money() || balance.overdue)
    rows.push_back({"Credit limit", balance.overdue ? "withdrawn until an overdue invoice is paid"
                                                    : balance.credit_limit.text()});
  print_rows(rows);
  if (!balance.seconds_left) return;
  const Duration left = 1s * *balance.seconds_left;
  print_line("");
  print_line(fmt::format(
      "On-demand leases cost {} {} an hour, so this lasts {}. They then stop, and "
      "their disks are kept for {}.",
      balance.spend_per_hour.rounded(4), balance.currency,
      left < 72h ? elapsed(left / 1s) : in_words(std::chrono::floor<std::chrono::days>(left)),
      in_words(balance.data_kept_for)));
}

void print_usage(const protocol::Usage& used) {
  print_line(fmt::format("From {} to {} UTC", clock_time(used.from), clock_time(used.to)));
  print_line("");
  std::vector<Row> rows{{"CHARGE", "QUANTITY", "PRICE", used.currency}};
  for (const protocol::UsageLine& line : used.lines)
    rows.push_back({line.description, fmt::format("{} {}", line.units, line.unit),
                    line.unit_price.text(), line.amount.text()});
  rows.push_back({"Before promotional credit and tax", "", "", used.subtotal.text()});
  print_rows(rows);
}

void print_account(const BillingAccount& account) {
  const protocol::Contract& contract = account.contract;
  std::vector<Row> rows;
  add_details(rows, account.details);
  rows.push_back(
      {"Pays", contract.mode == protocol::PaymentMode::prepaid
                   ? "in advance"
                   : fmt::format("within {} of an invoice, with a credit limit of {}",
                                 text::count_of(contract.due_days, "day"), contract.credit_limit)});
  if (contract.discount != Percent()) rows.push_back({"Discount", contract.discount.text() + "%"});
  if (contract.use != protocol::AccountUse::customer)
    rows.push_back({"Use", std::string(name_of(contract.use))});
  for (const protocol::Tax& tax : account.taxes) rows.push_back({"Tax", describe(tax)});
  if (account.taxes.empty()) rows.push_back({"Tax", contract.tax_exemption.value_or("none")});
  rows.push_back({"Warns", in_words(account.alerts.warn_before) + " before the credit runs out"});
  if (account.alerts.default_budget)
    rows.push_back({"Default budget", account.alerts.default_budget->text()});
  add_lines(rows, "Transfers to", account.bank_details);
  print_rows(rows);
}

Result<> set_alerts(Api& api, const Given& given) {
  protocol::BillingAlerts alerts = TRY(api.get<BillingAccount>("/v1/billing")).alerts;
  alerts.warn_before = TRY(given.get<Duration>("--warn-before")).value_or(alerts.warn_before);
  if (given.has("--default-budget"))
    alerts.default_budget = given.text("--default-budget") == "none"
                                ? std::nullopt
                                : TRY(given.get<Money>("--default-budget"));
  return show(given, api.send<BillingAccount>("PUT", "/v1/billing/alerts", alerts), &print_account);
}

Result<> change_contract(Api& api, const Given& given) {
  const protocol::ContractChange change{TRY(given.get<protocol::PaymentMode>("--mode")),
                                        TRY(given.get<Money>("--credit-limit")),
                                        TRY(given.get<int>("--due-days")),
                                        TRY(given.get<Percent>("--discount")),
                                        TRY(given.get<protocol::AccountUse>("--use")),
                                        TRY(given.get<bool>("--tax-id-checked")),
                                        TRY(given.get("--tax-exemption"))};
  return show(
      given,
      api.send<BillingAccount>("PATCH", account_path(Role::operator_, given, "/contract"), change),
      &print_account);
}

const Row kPaymentHeading{"MADE (UTC)", "CUSTOMER", "METHOD",    "STATE", "AMOUNT",
                          "REFUNDED",   "DISPUTED", "REFERENCE", "ID"};

Row payment_row(const Payment& payment) {
  return {clock_time(payment.created_at),
          payment.customer,
          std::string(name_of(payment.method)),
          std::string(name_of(payment.state)),
          fmt::format("{} {}", payment.amount, payment.currency),
          payment.refunded.text(),
          payment.disputed.text(),
          payment.reference.value_or(""),
          payment.id.text()};
}

void print_payment(const Payment& payment) { print_rows({kPaymentHeading, payment_row(payment)}); }

Result<> pay(Api& api, const Given& given) {
  return show(
      given,
      api.send<Payment>("POST", "/v1/checkouts",
                        protocol::NewCheckout{*TRY(given.get<Money>("AMOUNT"))}),
      [](const Payment& payment) {
        tell(fmt::format("Open this to pay {} {}. The credit arrives when Stripe confirms it.",
                         payment.amount, payment.currency));
        print_line(payment.checkout_url.value_or(""));
      });
}

Result<> record_transfer(Api& api, const Given& given) {
  const protocol::NewTransfer transfer{*TRY(given.get<Money>("AMOUNT")), given.text("--reference"),
                                       TRY(given.get<Time>("--received"))};
  return show(
      given, api.send<Payment>("POST", account_path(Role::operator_, given, "/payments"), transfer),
      &print_payment);
}

Result<> record_refund(Api& api, const Given& given) {
  return show(
      given,
      api.send<Payment>("POST", path_to("/operator/v1/payments", given.text("PAYMENT"), "/refunds"),
                        protocol::NewRefund{*TRY(given.get<Money>("AMOUNT"))}),
      &print_payment);
}

}  // namespace

Option org_argument() { return argument("ORG", "The organisation's name or id"); }
Option output_option() { return {"-o,--output", "FILE", "Where to save it (standard output)"}; }

std::vector<Option> for_side(Role side, std::vector<Option> options) {
  if (side == Role::operator_) options.insert(options.begin(), org_argument());
  options.push_back(json_flag());
  return options;
}

std::string account_path(Role side, const Given& given, std::string_view more) {
  return side == Role::tenant ? v1(side, more)
                              : path_to("/operator/v1/organisations", given.text("ORG"), more);
}

Result<> save_download(const Given& given, std::string_view bytes) {
  if (given.has("--output"))
    return host::write_to(
        TRY(host::open_file(given.text("--output"), O_WRONLY | O_CREAT | O_TRUNC, 0666)), bytes);
  if (bytes.starts_with("%PDF") && isatty(STDOUT_FILENO) != 0)
    return invalid("a PDF cannot be shown here; give --output FILE");
  return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size()
             ? Result<>()
             : system_failure("write", "standard output");
}

std::vector<Option> details_options() {
  return {{"--name", "NAME", "The legal name"},
          {"--address", "LINE", "A line of the address", Option::Kind::repeated},
          {"--country", "CODE", "Such as DE"},
          {"--subdivision", "CODE", "A state or a province, such as QC"},
          {"--tax-id", "ID", "Such as a VAT number"},
          {"--reference", "TEXT", "A buyer's purchase order, or the seller's registration"}};
}

Result<protocol::LegalDetails> with_details(const Given& given, protocol::LegalDetails details) {
  for (const auto& [option, field] : {std::pair{"--name", &details.name},
                                      {"--country", &details.country},
                                      {"--subdivision", &details.subdivision},
                                      {"--tax-id", &details.tax_id},
                                      {"--reference", &details.reference}}) {
    if (given.has(option)) *field = TRY(given.get(option));
  }
  if (given.has("--address")) details.address = text::join(given.all("--address"), "\n");
  return details;
}

void add_lines(std::vector<Row>& rows, const char* label, const std::optional<std::string>& lines) {
  if (!lines) return;
  for (const std::string_view line : text::split(*lines, '\n'))
    rows.push_back({std::exchange(label, ""), std::string(line)});
}

void add_details(std::vector<Row>& rows, const protocol::LegalDetails& details) {
  add_lines(rows, "Name", details.name);
  add_lines(rows, "Address", details.address);
  add_lines(rows, "Country", details.country);
  add_lines(rows, "Subdivision", details.subdivision);
  add_lines(rows, "Tax id", details.tax_id);
  add_lines(rows, "Reference", details.reference);
}

Command balance_command(Role side) {
  return {"balance", "Show the credit that is left, and how long it will last", for_side(side, {}),
          as(side, [side](Api& api, const Given& given) {
            return show(given, api.get<protocol::Balance>(account_path(side, given, "/balance")),
                        &print_balance);
          })};
}

Command usage_command(Role side) {
  return {"usage", "Show charges, as an invoice would list them",
          for_side(side,
                   {{"--from", "TIME", "A date or an RFC 3339 time (the start of this month, UTC)"},
                    {"--to", "TIME", "Not included (now)"}}),
          as(side, [side](Api& api, const Given& given) {
            return show(
                given,
                api.get<protocol::Usage>(account_path(
                    side, given, "/usage?" + net::encode(query_from(given, {"from", "to"})))),
                &print_usage);
          })};
}

Command billing_group(Role side) {
  const auto account = [side](Api& api, const Given& given) {
    return api.get<BillingAccount>(account_path(side, given, "/billing"));
  };
  Command billing =
      group("billing", "Billing details, terms and warnings",
            {{"show", "Show the details, the contract and the taxes", for_side(side, {}),
              as(side,
                 [=](Api& api, const Given& given) {
                   return show(given, account(api, given), &print_account);
                 })},
             {"details", "Set what stands on new invoices; empty text clears a field",
              for_side(side, details_options()),
              as(side,
                 [=](Api& api, const Given& given) -> Result<> {
                   return show(given,
                               api.send<BillingAccount>(
                                   "PUT", account_path(side, given, "/billing/details"),
                                   TRY(with_details(given, TRY(account(api, given)).details))),
                               &print_account);
                 })},
             {"promotions", "List promotional credit", for_side(side, {}),
              as(side, [side](Api& api, const Given& given) {
                return show_list(
                    given, api.list<protocol::Promotion>(account_path(side, given, "/promotions")),
                    {"GRANTED", "NOT YET INVOICED", "EXPIRES (UTC)", "NOTE"},
                    "There is no promotional credit.", [](const protocol::Promotion& each) -> Row {
                      return {each.amount.text(), each.remaining.text(),
                              clock_time(each.expires_at), each.note.value_or("")};
                    });
              })}});
  billing.children.push_back(
      side == Role::tenant
          ? Command{"alerts", "Set the low-credit warning and the default budget",
                    for_side(side, {{"--warn-before", "SPAN",
                                     "Warn when the credit will last less than this (24h)"},
                                    {"--default-budget", "AMOUNT|none",
                                     "For each project that has no budget of its own"}}),
                    as(side, &set_alerts)}
          : Command{"contract", "Change the terms that a customer buys on",
                    for_side(side, {{"--mode", "prepaid|postpaid", "Postpaid needs a credit limit"},
                                    {"--credit-limit", "AMOUNT", "How far it may go into debt"},
                                    {"--due-days", "N", "From an invoice to its due date (14)"},
                                    {"--discount", "PERCENT", "Off public prices, for new orders"},
                                    {"--use", "USE",
                                     "customer; or internal or maintenance, which are free"},
                                    {"--tax-id-checked", "true|false", "Needed for reverse charge"},
                                    {"--tax-exemption", "REASON",
                                     "Printed in place of any tax; empty text removes it"}}),
                    as(side, &change_contract)});
  return billing;
}

Command payments_group(Role side) {
  const Option amount = argument("AMOUNT", "Such as 500 or 12.50");
  Command payments =
      group("payments",
            side == Role::tenant ? "Pay by card, and list payments"
                                 : "List payments, and record bank transfers",
            {{"ls", "List payments", {json_flag()}, as(side, [side](Api& api, const Given& given) {
                return show_list(given, api.list<Payment>(v1(side, "/payments")), kPaymentHeading,
                                 "There are no payments yet.", &payment_row);
              })}});
  if (side == Role::tenant) {
    payments.children.push_back(
        {"add", "Print a link to pay by card", {amount, json_flag()}, as(side, &pay)});
    return payments;
  }
  payments.children.push_back(
      {"record", "Record a bank transfer",
       for_side(side, {amount,
                       {"--reference", "TEXT", "From the bank statement", Option::Kind::required},
                       {"--received", "DATE", "When it arrived (now)"}}),
       as(side, &record_transfer)});
  payments.children.push_back({"refund",
                               "Record that a transfer was sent back",
                               {argument("PAYMENT", "Its id"), amount, json_flag()},
                               as(side, &record_refund)});
  return payments;
}

}  // namespace sublet::cli
