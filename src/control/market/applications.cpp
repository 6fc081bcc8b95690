#include "control/market/applications.hpp"

#include "control/market/supplied_nodes.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::market {
namespace {

using protocol::NoticeType;
using protocol::SupplierState;

// ISO 13616: with its first four characters moved to the end, it leaves 1 when divided by 97.
bool is_sound_iban(const std::string& iban) {
  int rest = 0;
  for (const char c : iban.substr(4) + iban.substr(0, 4))
    rest = (c <= '9' ? (rest * 10) + (c - '0') : (rest * 100) + (c - 'A' + 10)) % 97;
  return iban.size() >= 15 && rest == 1;
}

Result<> tidy(protocol::Payee& payee) {
  TRY(about("name", check_label(payee.name)));
  const auto plain = [](const std::string& typed) {
    std::string code = text::upper(typed);
    std::erase_if(code, [](char c) { return c == ' ' || c == '-'; });
    return code;
  };
  payee.account = plain(payee.account);
  payee.bank_code = payee.bank_code.transform(plain);
  if (payee.bank_code == "") payee.bank_code.reset();
  if (payee.account.size() < 4 || payee.account.size() > 34 || !text::is_word(payee.account))
    return invalid("account: use 4 to 34 letters and digits");
  if (payee.bank_code && (payee.bank_code->size() > 16 || !text::is_word(*payee.bank_code)))
    return invalid("bank_code: use up to 16 letters and digits");
  const bool is_iban = payee.account[0] >= 'A' && payee.account[1] >= 'A';
  if (is_iban && !is_sound_iban(payee.account))
    return invalid("account: this IBAN's check digits do not fit it; look for a typing mistake");
  return is_iban || payee.bank_code
             ? Result<>()
             : invalid("bank_code: an account that is not an IBAN needs one");
}

Result<> tell_supplier(Tx& tx, const OrgId& org, std::string title, std::string message) {
  return notifications::tell_tenant(
      tx, {NoticeType::supplier_changed, org, std::nullopt, org.text(), std::move(title),
           std::move(message), "/supplier"});
}

}  // namespace

Result<catalog::Supplier> apply(Tx& tx, const OrgId& org,
                                protocol::SupplierApplication application) {
  TRY(about("name", check_label(application.name)));
  if (const Result<> sound = tidy(application.payee); !sound)
    return invalid("payee.{}", sound.error().detail);
  TRY(identity::lock(tx, org));
  auto supplier = TRY(tx.find<catalog::Supplier>("WHERE org = ?", org));
  if (!supplier) {
    supplier = {
        .org = org, .name = application.name, .payee = application.payee, .created_at = tx.now()};
    TRY(tx.insert(*supplier));
    TRY(notifications::tell_staff(tx, {NoticeType::supplier_applied, org, std::nullopt, org.text(),
                                       fmt::format("{} asks to be a supplier", supplier->name),
                                       "It can add nodes once it is approved.", "/suppliers"}));
    return *supplier;
  }
  if (supplier->state != SupplierState::pending && supplier->name != application.name)
    return fail(ErrorKind::conflict, "wrong_state",
                "name: it was approved as \"{}\", and cannot be changed", supplier->name);
  supplier->name = application.name;
  if (std::exchange(supplier->payee, application.payee) != application.payee)
    TRY(tell_supplier(
        tx, org, "The account for your payouts was changed",
        fmt::format("They now go to {}, at the account that ends in {}. If you did not ask for "
                    "that, tell the operator at once.",
                    application.payee.name,
                    application.payee.account.substr(application.payee.account.size() - 4))));
  TRY(tx.update(*supplier));
  return *supplier;
}

Result<catalog::Supplier> change_supplier(Tx& tx, const Policy& policy, const OrgId& org,
                                          const protocol::SupplierChange& change) {
  TRY(identity::lock(tx, org));
  catalog::Supplier supplier = TRY(catalog::supplier(tx, org));
  if (change.take_rate) {
    TRY(about("take_rate", check_share(*change.take_rate)));
    if (std::exchange(supplier.take_rate, change.take_rate) != change.take_rate)
      TRY(tell_supplier(
          tx, org, "Your take rate has changed",
          fmt::format(
              "The operator keeps {}% of the charges for leases that are ordered from now on.",
              *change.take_rate)));
  }
  if (change.state == SupplierState::pending) return invalid("state: use approved or suspended");
  if (change.state == SupplierState::suspended) {
    TRY(about("reason", check_label(change.reason.value_or(""))));
    supplier.reason = change.reason;
    for (const NodeId& node : TRY(tx.select<NodeId>(
             "SELECT node FROM listings WHERE org = ? AND terms IS NOT NULL ORDER BY node", org)))
      TRY(withdraw(tx, policy, node));
  }
  if (change.state == SupplierState::approved) supplier.reason.reset();
  if (change.state && std::exchange(supplier.state, *change.state) != *change.state)
    TRY(tell_supplier(
        tx, org, fmt::format("You are {} as a supplier", name_of(supplier.state)),
        supplier.reason
            ? "Your listings are withdrawn, and your payouts are held back. The reason given: " +
                  *supplier.reason
            : "You can add nodes and list them."));
  TRY(tx.update(supplier));
  return supplier;
}

}  // namespace sublet::control::market
