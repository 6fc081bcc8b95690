// sublet usage, and sublet invoice
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "control/billing/verification.hpp"

namespace sublet::cli {
namespace {

using protocol::Invoice;

struct Verification {
  bool verified = true;
  InvoiceId invoice;
  Money total;
  std::string currency;
  int64_t lines = 0;
  int64_t events = 0;
  std::string public_key;
  bool key_was_given = false;
};
SUBLET_RECORD(Verification, verified, invoice, total, currency, lines, events, public_key,
              key_was_given)

Result<> usage(Api& api, const Given& given) {
  std::string path = "/v1/usage?";
  for (const std::string end : {"from", "to"}) {
    if (const auto time = TRY(given.get<Time>("--" + end)))
      path += fmt::format("{}={}&", end, format_time(*time));
  }
  const auto balance = TRY(api.get<protocol::Balance>("/v1/balance"));
  return show(given, api.get<protocol::Usage>(path), [&](const protocol::Usage& used) {
    print_line(fmt::format("From {} to {} UTC", clock_time(used.from), clock_time(used.to)));
    print_line("");
    std::vector<Row> rows{{"LEASE", "OFFER", "GPUS", "BILLED", used.currency}};
    for (const protocol::LeaseUsage& lease : used.leases) {
      rows.push_back({lease.name, lease.offer, lease.gpu_count.text(), elapsed(lease.seconds),
                      fine_amount(lease.amount)});
    }
    rows.push_back({"Total", "", "", "", fine_amount(used.amount)});
    print_rows(rows);
    print_line("");
    print_line(fmt::format("Credit left: {0} {2}. Running leases cost {1} {2} an hour.",
                           fine_amount(balance.available), balance.spend_per_hour,
                           balance.currency));
  });
}

// The key itself, or a file that holds it.
Result<std::optional<std::string>> trusted_key(const Given& given) {
  if (!given.has("--key")) return std::nullopt;
  std::string key = given.text("--key");
  if (host::exists(key)) key = TRY(read_input(key));
  if (const auto document = json::parse<protocol::SigningKey>(key)) key = document->public_key;
  key = std::string(text::trim(key));
  if (crypto::from_base64(key).value_or("").size() == crypto::kKeyBytes) return key;
  return invalid(
      "--key: this is not an Ed25519 public key; `sublet invoice key` prints the operator's");
}

template <class T>
Result<T> as_failed_check(const std::string& file, Result<T> result) {
  if (!result)
    return fail(ErrorKind::conflict, "not_verified", "{} does not verify: {}", file,
                result.error().detail);
  return result;
}

Result<Invoice> verified(const std::string& file, const std::optional<std::string>& key) {
  const auto evidence = json::parse<protocol::InvoiceEvidence>(TRY(read_input(file, 1024 * kMiB)));
  if (!evidence) {
    return invalid("{} is not an evidence document ({}); get one with `sublet invoice evidence`",
                   file, evidence.error().detail);
  }
  return as_failed_check(file, control::billing::verify(*evidence, key));
}

Result<> verify(const Given& given) {
  const std::optional<std::string> key = TRY(trusted_key(given));
  const std::string& file = given.text("FILE");
  const Invoice invoice = TRY(verified(file, key));
  if (given.has("--previous")) {
    const Invoice previous = TRY(verified(given.text("--previous"), key));
    TRY(as_failed_check(file, control::billing::check_succession(previous, invoice)));
  }
  const Verification outcome{
      .invoice = invoice.id,
      .total = invoice.total,
      .currency = invoice.currency,
      .lines = std::ssize(invoice.lines),
      .events = invoice.chain.last_sequence - invoice.chain.first_sequence + 1,
      .public_key = invoice.public_key,
      .key_was_given = key.has_value()};
  return show(given, Result<Verification>(outcome), [&](const Verification&) {
    print_line(fmt::format("Invoice {} verifies: {} {} on {}, recomputed from {}.", invoice.number,
                           invoice.total.text(invoice.currency_decimals), invoice.currency,
                           text::count_of(outcome.lines, "line"),
                           text::count_of(outcome.events, "event")));
    print_line(
        key ? "It is signed by the key that you gave."
            : fmt::format("It is signed by {}. To check that this is the operator's, pass --key.",
                          invoice.public_key));
  });
}

}  // namespace

std::vector<Command> billing_commands() {
  const Option invoice = argument("INVOICE", "Its id");
  const auto tenant = [](auto body) { return as(Role::tenant, body); };
  return {
      {"usage",
       "Show billed time and the credit that is left",
       {{"--from", "TIME", "A date or an RFC 3339 time (the start of this month, UTC)"},
        {"--to", "TIME", "Not included (now)"},
        json_flag()},
       tenant(&usage)},
      group("invoice", "Read invoices and check them",
            {{"ls", "List your invoices", {json_flag()}, tenant([](Api& api, const Given& given) {
                return show_invoices(api, given, "/v1/invoices");
              })},
             {"show",
              "Show an invoice",
              {invoice, json_flag()},
              tenant([](Api& api, const Given& given) {
                return show(given, api.get<Invoice>(path_to("/v1/invoices", given.text("INVOICE"))),
                            &print_invoice);
              })},
             {"evidence",
              "Download an invoice with the events behind it",
              {invoice, {"-o,--output", "FILE", "Where to save it (standard output)"}},
              tenant([](Api& api, const Given& given) {
                return save_evidence(api, given, "/v1/invoices");
              })},
             {"key",
              "Print the operator's public key for invoices",
              {json_flag()},
              tenant([](Api& api, const Given& given) {
                return show(given, api.get<protocol::SigningKey>("/v1/invoice-key"),
                            [](const protocol::SigningKey& key) { print_line(key.public_key); });
              })},
             {"verify",
              "Recompute an invoice from its evidence; needs no server",
              {argument("FILE", "From `sublet invoice evidence`, or - for standard input"),
               {"--key", "PUBLIC_KEY", "The operator's key, or a file that holds it"},
               {"--previous", "FILE",
                "The evidence of the invoice before, to check that none is missing"},
               json_flag()},
              &verify,
              "Exits with 1, and names the line or the event, if anything differs."}})};
}

}  // namespace sublet::cli
