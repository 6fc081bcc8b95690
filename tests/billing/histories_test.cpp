// Random histories from fixed seeds, across month ends and a leap day, in three currencies.
#include <random>

#include "billing/books.hpp"

namespace sublet {
namespace {

using protocol::Invoice;
using protocol::Term;

struct Setting {
  unsigned seed;
  const char* currency;
  int decimals;
  store::Dialect dialect;
};

constexpr Time kBegins =
    std::chrono::sys_days(std::chrono::year(2028) / 1 / 27) + 17h + 43min + 11s;

class History {
 public:
  explicit History(const Setting& setting)
      : setting_(setting),
        random_(setting.seed),
        cloud_(setting.dialect, {.billing = {.currency = setting.currency,
                                             .currency_decimals = setting.decimals,
                                             .slice = 24h}}) {
    cloud_.clock.advance(kBegins - cloud_.clock.now());
    node_ = &cloud_.add_node("gpu-1");
    must(staff("PUT", "seller", R"({"details": {"country": "DE"}})"));
    must(staff("POST", "tax-rates",
               R"({"jurisdiction": "FR", "name": "VAT", "rate": "19.6", "reverse_charge": true})"));
    for (const char* name : {"alice", "bob"})
      tenants_.push_back({cloud_.add_tenant(name, "9000"), money("9000")});
    must(staff("PUT", "organisations/alice/billing/details", R"({"country": "FR"})"));
    must(staff("PATCH", "organisations/bob/contract",
               R"({"mode": "postpaid", "credit_limit": "5000", "discount": "7.77"})"));
    reprice();
  }

  void run() {
    while (cloud_.clock.now() < at("2028-03-04")) {
      act(tenants_[below(2)]);
      node_->network_up = below(12) != 0;
      node_->reaches_server = below(8) != 0;
      // Short steps near a month's end, where the mistakes are made.
      const Duration to_end = Month::of(cloud_.clock.now()).ends() - cloud_.clock.now();
      const bool near =
          to_end < 1min || cloud_.clock.now() - Month::of(cloud_.clock.now()).begins() < 1min;
      const Duration step = near ? 1ms * (1 + below(30'000))
                                 : std::min<Duration>(1ms * (1 + below(60'000'000)), to_end - 59s);
      cloud_.run_until(cloud_.clock.now() + step, 24h);
    }
    node_->network_up = node_->reaches_server = true;
    for (Tenant& tenant : tenants_) {
      for (const LeaseId& lease : tenant.leases)
        must(staff("DELETE", fmt::format("leases/{}", lease)));
    }
    cloud_.run_until(at("2028-04-01T02:00:00Z"), 240h);
  }

  void check() {
    cloud_.check_promises();
    std::set<int64_t> numbers;
    Money billed;
    for (const Tenant& tenant : tenants_) {
      const std::vector<Invoice> invoices = invoices_of(tenant.party);
      Money owed;
      for (const Invoice& invoice : invoices) {
        numbers.insert(invoice.number);
        owed += invoice.total;
        EXPECT_EQ(invoice.total, invoice.total.rounded(setting_.decimals));
        EXPECT_GE(invoice.subtotal, Money());
        EXPECT_EQ(sum_of(download(tenant, fmt::format("invoices/{}/focus.csv", invoice.id)),
                         "BilledCost"),
                  invoice.total);
        EXPECT_EQ(sum_of(download(tenant, fmt::format("invoices/{}/csv", invoice.id)), "amount"),
                  invoice.total);
      }
      billed += owed;
      for (const auto& note :
           tenant.party.get<protocol::Page<protocol::CreditNote>>("/v1/credit-notes").items)
        owed -= note.total;
      const auto balance = tenant.party.get<protocol::Balance>("/v1/balance");
      EXPECT_EQ(balance.wallet, tenant.paid - owed);
      EXPECT_EQ(balance.available, balance.wallet);
      EXPECT_EQ(sum_of(download(tenant, "invoices.csv?from=2028-01-01"), "total"), owed);
      check_ledger_export(tenant, balance.wallet);
      for (const char* month : {"2028-01", "2028-02", "2028-03"})
        check_usage(tenant, invoices, must(Month::parse(month)));
    }
    EXPECT_EQ(*numbers.rbegin(), std::ssize(numbers));
    EXPECT_GT(billed, money("1000"));
  }

 private:
  struct Tenant {
    Party party;
    Money paid;
    std::vector<LeaseId> leases;
    std::vector<InvoiceId> invoices;
  };

  int64_t below(int64_t bound) { return static_cast<int64_t>(random_() % bound); }
  Money any_price() { return Money::of(5000 + below(40'000), 4); }
  Money any_amount() {
    return Money::of(1 + below(300'000), 3).rounded(setting_.decimals) + Money::of(1);
  }
  Result<std::string> staff(const std::string& method, const std::string& path,
                            const std::string& body = "") {
    return cloud_.admin.fetch(method, "/operator/v1/" + path, body);
  }
  static Sheet download(const Tenant& tenant, const std::string& path) {
    return sheet_of(must(tenant.party.fetch("GET", "/v1/" + path)));
  }

  void reprice() {
    using protocol::Item;
    must(staff("PATCH", "offers/h100",
               json::print(protocol::OfferChange{
                   .price_per_gpu_hour = any_price(),
                   .billed_by = static_cast<protocol::BillingUnit>(below(2)),
                   .terms = {{{Term::days_3, any_price()}, {Term::monthly, any_price()}}},
                   .meters = {{{Item::egress, any_price(), "GB", 5},
                               {Item::vcpu, any_price().scaled(1, 100), "vCPU-hour"}}},
                   .early_end = Percent{below(100'000)}})));
  }

  void act(Tenant& tenant) {
    const std::string org = "organisations/" + tenant.party.org.text();
    const std::string lease =
        tenant.leases.empty() ? "none"
                              : tenant
                                    .leases[tenant.leases.size() - 1 -
                                            below(std::min<int64_t>(std::ssize(tenant.leases), 3))]
                                    .text();
    const Time now = cloud_.clock.now();
    const int64_t choice = below(18);
    if (choice < 4) {
      protocol::LeaseOrder order = Cloud::order(1 + static_cast<int>(below(2)));
      order.term =
          std::array{Term::on_demand, Term::on_demand, Term::days_3, Term::monthly}[choice];
      order.auto_renew = choice > 1 && below(2) == 0;
      if (const auto placed = cloud_.place(tenant.party, order))
        tenant.leases.push_back(placed->id);
    } else if (choice < 10) {
      const char* action =
          std::array{"/stop", "/stop", "/start", "/start", "/extend", "?end_term=true"}[choice - 4];
      const auto outcome =
          tenant.party.fetch(choice == 9 ? "DELETE" : "POST", "/v1/leases/" + lease + action);
      EXPECT_THAT(refusal(outcome), Not(testing::StartsWith("5")));
    } else if (choice == 10) {
      reprice();
    } else if (choice == 11) {
      const Money amount = any_amount();
      must(staff("POST", org + "/payments",
                 json::print(protocol::NewTransfer{amount, format_time(now)})));
      tenant.paid += amount;
    } else if (choice == 12) {
      must(staff("POST", org + "/credits",
                 json::print(protocol::NewCredit{any_amount(), {}, now + 1h * (1 + below(300))})));
    } else if (choice == 13) {
      must(staff("POST", org + "/fees", json::print(protocol::Fee{"Support", any_amount()})));
    } else if (choice < 16) {
      const Time from = std::max<Time>(
          kBegins, std::chrono::floor<std::chrono::seconds>(now - 1s * (1 + below(400'000))));
      must(staff("POST", "usage-events",
                 json::print(protocol::Measurements{{{format_time(now),
                                                      tenant.party.org.text(),
                                                      protocol::Item::egress,
                                                      below(4'000'000'000),
                                                      from,
                                                      from + 1s,
                                                      {},
                                                      "h100"}}})));
    } else if (choice == 16) {
      if (const auto invoice = cloud_.invoice(tenant.party)) tenant.invoices.push_back(invoice->id);
    } else if (!tenant.invoices.empty()) {
      (void)staff("POST", fmt::format("invoices/{}/credit-notes", tenant.invoices.back()),
                  json::print(protocol::NewCreditNote{"Goodwill", any_amount()}));
    }
  }

  static void check_ledger_export(const Tenant& tenant, Money wallet) {
    std::map<std::string, Money> accounts;
    for (const auto& row : download(tenant, "ledger.csv?from=2028-01-01")) {
      accounts[row.at("debit")] -= money(row.at("amount"));
      accounts[row.at("credit")] += money(row.at("amount"));
    }
    EXPECT_EQ(accounts["wallet"], wallet);
    EXPECT_EQ(accounts["unbilled"], Money());
    EXPECT_EQ(accounts["promotion"], Money());
  }

  // Whichever invoices a month's charges went on, they are those that the portal shows. A line
  // that is on one invoice has the same amount too.
  static void check_usage(const Tenant& tenant, const std::vector<Invoice>& invoices, Month month) {
    struct Sum {
      Money units, amount;
      int lines = 0;
    };
    std::map<std::string, Sum> invoiced, shown;
    const auto add = [](Sum& sum, const auto& line) {
      sum = {sum.units + line.units.value, sum.amount + line.amount, sum.lines + 1};
    };
    for (const Invoice& invoice : invoices) {
      for (const protocol::InvoiceLine& line : invoice.lines) {
        if (Month::of(line.from) == month && line.item != protocol::Item::promotion)
          add(invoiced[line.description + line.unit_price.text()], line);
      }
    }
    const std::string period =
        fmt::format("?from={}&to={}", format_date(month.begins()), format_date(month.ends()));
    const auto usage = tenant.party.get<protocol::Usage>("/v1/usage" + period);
    for (const protocol::UsageLine& line : usage.lines)
      add(shown[line.description + line.unit_price.text()], line);
    EXPECT_EQ(shown.size(), invoiced.size());
    for (const auto& [name, sum] : invoiced) {
      SCOPED_TRACE(name);
      EXPECT_EQ((shown[name].units - sum.units).rounded(5), Money());
      if (sum.lines == 1) EXPECT_EQ(shown[name].amount, sum.amount);
    }
    EXPECT_EQ((sum_of(download(tenant, "usage.csv" + period), "amount") - usage.amount).rounded(8),
              Money());
  }

  Setting setting_;
  std::mt19937 random_;
  Cloud cloud_;
  FakeNode* node_;
  std::vector<Tenant> tenants_;
};

using Histories = testing::TestWithParam<Setting>;

TEST_P(Histories, BalanceMatchTheWalletAndVerify) {
  History history(GetParam());
  history.run();
  history.check();
}

// SUBLET_HISTORIES asks for more than the usual six.
std::vector<Setting> settings() {
  const char* asked = std::getenv("SUBLET_HISTORIES");
  std::vector<Setting> all(asked == nullptr ? 6 : std::stoul(asked));
  for (unsigned seed = 0; Setting& each : all) {
    each = {seed, std::array{"JPY", "USD", "KWD"}[seed % 3], std::array{0, 2, 3}[seed % 3],
            seed % 6 == 4 ? store::Dialect::postgres : store::Dialect::sqlite};
    ++seed;
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Histories, testing::ValuesIn(settings()), [](const auto& each) {
  return fmt::format("Seed{}{}", each.param.seed, each.param.currency);
});

}  // namespace

}  // namespace sublet
