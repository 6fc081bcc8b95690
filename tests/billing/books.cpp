#include "billing/books.hpp"
#include "control/billing/verification.hpp"

namespace sublet {

Sheet sheet_of(std::string_view csv) {
  if (csv.starts_with("\xEF\xBB\xBF")) csv.remove_prefix(3);
  std::vector<std::vector<std::string>> rows{{""}};
  bool quoted = false;
  for (char before = 0; const char c : csv) {
    if (c == '"') {
      quoted = !quoted;
      if (quoted && before == '"') rows.back().back() += c;
    } else if (quoted || (c != ',' && c != '\r' && c != '\n')) {
      rows.back().back() += c;
    } else if (c == ',') {
      rows.back().emplace_back();
    } else if (c == '\n') {
      rows.push_back({""});
    }
    before = c;
  }
  Sheet sheet(rows.size() - 2);
  for (size_t row = 0; row < sheet.size(); ++row) {
    EXPECT_EQ(rows[row + 1].size(), rows[0].size());
    for (size_t column = 0; column < rows[0].size(); ++column)
      sheet[row][rows[0][column]] = rows[row + 1].at(column);
  }
  return sheet;
}

Money sum_of(const Sheet& sheet, const std::string& column) {
  Money sum;
  for (const auto& row : sheet) sum += money(row.at(column));
  return sum;
}

protocol::Invoice verified(const Party& tenant, const InvoiceId& id) {
  return must(control::billing::verify(
      tenant.get<protocol::InvoiceEvidence>(fmt::format("/v1/invoices/{}/evidence", id)),
      tenant.get<protocol::SigningKey>("/v1/invoice-key").public_key));
}

std::vector<protocol::Invoice> invoices_of(const Party& tenant) {
  auto all = tenant.get<protocol::Page<protocol::Invoice>>("/v1/invoices?limit=1000").items;
  std::ranges::sort(all, {}, &protocol::Invoice::number);
  for (size_t index = 0; index < all.size(); ++index) {
    EXPECT_EQ(json::print(verified(tenant, all[index].id)), json::print(all[index]));
    if (index > 0) must(control::billing::check_succession(all[index - 1], all[index]));
  }
  return all;
}

Result<protocol::Close> BillingTest::close(std::string_view month) {
  return cloud.admin.send<protocol::Close>("POST", "/operator/v1/closes",
                                           protocol::NewClose{must(Month::parse(month))});
}

void BillingTest::end(const Party& tenant, const LeaseId& lease) {
  must(cloud.ask(tenant, lease, "terminate"));
  cloud.settle();
}

std::vector<std::string> BillingTest::mail() {
  if (!std::exchange(listening_, true)) {
    // Reading the outbox moves the clock on, so it is brought back to a whole second.
    cloud.add_person(alice, "owner@example.com", {protocol::Role::owner});
    cloud.run_for(std::chrono::ceil<std::chrono::seconds>(cloud.clock.now()) - cloud.clock.now());
  }
  std::vector<std::string> subjects;
  for (const protocol::Mail& each :
       cloud.admin.get<protocol::Page<protocol::Mail>>("/operator/v1/mail?limit=1000").items) {
    if (each.to == "owner@example.com" && !each.link->contains('#'))
      subjects.push_back(each.subject);
  }
  return subjects;
}

}  // namespace sublet
