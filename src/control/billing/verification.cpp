#include "control/billing/verification.hpp"

#include "base/text.hpp"
#include "control/billing/statement.hpp"
#include "control/events/chain.hpp"

namespace sublet::control::billing {
namespace {

using protocol::Invoice;

Result<> check_chain(const Invoice& invoice, std::span<const RawJson> events) {
  const protocol::ChainRange& chain = invoice.chain;
  if (chain.first_sequence < 1 || chain.first_sequence > int64_t{1} << 60) {
    return invalid("the invoice's range of events is impossible");
  }
  for (const protocol::EventMark& mark : chain.brought_forward) {
    if (events.empty() || events::hash_of(events.front()) != mark.hash)
      return invalid("{}, which is brought forward, is missing or was changed", mark.id);
    events = events.subspan(1);
  }
  std::string hash = chain.previous_head;
  std::string last = "the invoice's starting point";
  int64_t sequence = chain.first_sequence;
  for (const RawJson& raw : events) {
    const auto event =
        TRY(about(fmt::format("event {}", sequence), json::parse<protocol::Event>(raw.text)));
    const std::string name = fmt::format("event {} ({})", event.sequence, event.id);
    if (event.sequence != sequence) {
      return invalid("event {} is missing: {} stands in its place", sequence, name);
    }
    if (event.org != invoice.org) return invalid("{} is another organisation's", name);
    if (event.previous != hash) {
      return invalid("{} was changed, or the link to it in {} was", last, name);
    }
    hash = events::hash_of(raw);
    last = name;
    ++sequence;
  }
  if (sequence <= chain.last_sequence) return invalid("event {} is missing from the end", sequence);
  if (sequence - 1 > chain.last_sequence) return invalid("{} is past the invoice's range", last);
  if (hash != chain.head) {
    return invalid(
        "the events do not lead to the head that the invoice records: {} was changed, "
        "or the events were rechained",
        last);
  }
  return {};
}

Result<> check_lines(const Invoice& invoice, std::span<const RawJson> events) {
  if (invoice.currency_decimals < 0 || invoice.currency_decimals > Money::kDecimals) {
    return invalid("the invoice's currency_decimals is impossible");
  }
  Composer composer(invoice.period);
  for (size_t index = 0; index < events.size(); ++index)
    TRY(composer.take(events[index], index < invoice.chain.brought_forward.size()));
  const Statement statement = composer.statement(invoice.currency_decimals);
  if (statement.carried_forward != invoice.chain.carried_forward)
    return invalid("what the invoice carries forward is not the charges after its period");
  if (statement.lines.size() != invoice.lines.size()) {
    return invalid("the invoice has {}, but the events give {}",
                   text::count_of(std::ssize(invoice.lines), "line"), statement.lines.size());
  }
  for (size_t index = 0; index < invoice.lines.size(); ++index) {
    for (const Shape::Field& field : shape_of<protocol::InvoiceLine>().fields) {
      const auto value_in = [&](const protocol::InvoiceLine& line) {
        return json::write(*field.shape, field.in(&line), json::Writing::everything);
      };
      const std::string stated = value_in(invoice.lines[index]);
      const std::string computed = value_in(statement.lines[index]);
      if (stated == computed) continue;
      return invalid("line {}: {} is {}, but the events give {}", index + 1, field.name,
                     text::printable(stated), text::printable(computed));
    }
  }
  if (statement.subtotal != invoice.subtotal) {
    return invalid("the subtotal is {}, but the lines add up to {}", invoice.subtotal,
                   statement.subtotal);
  }
  return {};
}

Result<> check_total(const Invoice& invoice) {
  std::vector<protocol::Tax> taxes = invoice.taxes;
  for (const protocol::Tax& tax : taxes) TRY(about("a tax's rate", check_share(tax.rate)));
  const Money total = invoice.subtotal + levy(taxes, invoice.subtotal, invoice.currency_decimals);
  for (size_t index = 0; index < taxes.size(); ++index) {
    if (taxes[index].amount == invoice.taxes[index].amount) continue;
    return invalid("{} is {}, but its rate gives {}", text::printable(taxes[index].name),
                   invoice.taxes[index].amount, taxes[index].amount);
  }
  if (total == invoice.total) return {};
  return invalid("the total is {}, but the lines and the tax add up to {}", invoice.total, total);
}

}  // namespace

Result<Invoice> verify(const protocol::InvoiceEvidence& evidence,
                       const std::optional<std::string>& trusted_key) {
  if (evidence.format != protocol::kEvidenceFormat) {
    return invalid("the document has format {}; a newer version of Sublet may read it",
                   evidence.format);
  }
  Invoice invoice = TRY(about("the invoice", json::parse<Invoice>(evidence.invoice.text)));
  TRY(check_chain(invoice, evidence.events));
  TRY(check_lines(invoice, evidence.events));
  TRY(check_total(invoice));
  if (trusted_key && *trusted_key != invoice.public_key) {
    return invalid("the invoice names the key {}, which is not the operator's",
                   text::printable(invoice.public_key));
  }
  if (!crypto::is_signed(signed_bytes(evidence.invoice), evidence.signature, invoice.public_key)) {
    return invalid(
        "the signature does not match: the invoice was changed or rechained after issue");
  }
  return invoice;
}

Result<> check_succession(const Invoice& earlier, const Invoice& later) {
  if (later.previous_invoice != earlier.id) {
    return invalid("{} is not the invoice before {}", earlier.id, later.id);
  }
  if (later.chain.previous_head != earlier.chain.head ||
      later.chain.first_sequence - 1 != earlier.chain.last_sequence ||
      later.chain.brought_forward != earlier.chain.carried_forward ||
      later.public_key != earlier.public_key) {
    return invalid("{} does not continue the events and key of {}", later.id, earlier.id);
  }
  return {};
}

}  // namespace sublet::control::billing
