// sublet invoice verify
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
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
    print_line(
        key ? "It is signed by the key that you gave."
            : fmt::format("It is signed by {}. To check that this is the operator's, pass --key.",
                          invoice.public_key));
  });
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "Recompute an invoice from its evidence; needs no server",
      {argument("FILE", "From `sublet invoice evidence`, or - for standard input"),
       {"--key", "PUBLIC_KEY", "The operator's key, or a file that holds it"},
       {"--previous", "FILE", "The evidence of the invoice before, to check that none is missing"},
       json_flag()},
      &verify,
      "Exits with 1, and names the line or the event, if anything differs."};
}

}  // namespace sublet::cli
