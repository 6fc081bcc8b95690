// sublet invoice verify, and sublet payout verify
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "control/billing/payout_statement.hpp"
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

// FILE, and that it follows --previous. `command` is the one that saves such evidence.
template <class Evidence, class Statement>
Result<Statement> verified(const Given& given, const std::optional<std::string>& key,
                           std::string_view command) {
  const auto read = [&](const std::string& file) -> Result<Statement> {
    const auto evidence = json::parse<Evidence>(TRY(read_input(file, 1024 * kMiB)));
    if (!evidence)
      return invalid("{} is not an evidence document ({}); get one with `sublet {} evidence`", file,
                     evidence.error().detail, command);
    return as_failed_check(file, control::billing::verify(*evidence, key));
  };
  Statement statement = TRY(read(given.text("FILE")));
  if (given.has("--previous"))
    TRY(as_failed_check(given.text("FILE"), control::billing::check_succession(
                                                TRY(read(given.text("--previous"))), statement)));
  return statement;
}

void print_signer(bool key_was_given, const std::string& public_key) {
  print_line(
      key_was_given
          ? "It is signed by the key that you gave."
          : fmt::format("It is signed by {}. To check that this is the operator's, pass --key.",
                        public_key));
}

Result<> verify_payout(const Given& given) {
  const std::optional<std::string> key = TRY(trusted_key(given));
  return show(
      given, verified<protocol::PayoutEvidence, protocol::Payout>(given, key, "payout"),
      [&](const protocol::Payout& payout) {
        print_line(fmt::format("Payout {} verifies: {} {} on {}, recomputed from {}.",
                               payout.number, payout.total.text(payout.currency_decimals),
                               payout.currency, text::count_of(std::ssize(payout.lines), "line"),
                               text::count_of(payout.earnings, "earning")));
        print_signer(key.has_value(), payout.public_key);
      });
}

std::vector<Option> verify_options(std::string_view what) {
  return {argument("FILE", fmt::format("From `sublet {} evidence`, or - for standard input", what)),
          {"--key", "PUBLIC_KEY", "The operator's key, or a file that holds it"},
          {"--previous", "FILE",
           fmt::format("The evidence of the {} before, to check that none is missing", what)},
          json_flag()};
}

Result<> verify(const Given& given) {
  const std::optional<std::string> key = TRY(trusted_key(given));
  const Invoice invoice =
      TRY((verified<protocol::InvoiceEvidence, Invoice>(given, key, "invoice")));
  const Verification outcome{.invoice = invoice.id,
                             .total = invoice.total,
                             .currency = invoice.currency,
                             .lines = std::ssize(invoice.lines),
                             .events = invoice.chain.last_sequence - invoice.chain.first_sequence +
                                       1 + std::ssize(invoice.chain.brought_forward),
                             .public_key = invoice.public_key,
                             .key_was_given = key.has_value()};
  return show(given, Result<Verification>(outcome), [&](const Verification&) {
    print_line(fmt::format("Invoice {} verifies: {} {} on {}, recomputed from {}.", invoice.number,
                           invoice.total.text(invoice.currency_decimals), invoice.currency,
                           text::count_of(outcome.lines, "line"),
                           text::count_of(outcome.events, "event")));
    print_signer(key.has_value(), invoice.public_key);
  });
}

}  // namespace

Command verify_command() {
  return {"verify", "Recompute an invoice from its evidence; needs no server",
          verify_options("invoice"), &verify,
          "Exits with 1, and names the line or the event, if anything differs."};
}

Command verify_payout_command() {
  return {"verify", "Recompute a payout from its evidence; needs no server",
          verify_options("payout"), &verify_payout,
          "Exits with 1, and names the line or the earning, if anything differs."};
}

}  // namespace sublet::cli
