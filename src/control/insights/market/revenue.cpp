#include "control/insights/market/pages.hpp"

namespace sublet::control::insights::market {

Result<> add_revenue(protocol::Analytics& page, History& history) {
  using enum FigureUnit;
  TRY(history.add_trade());
  break_down(page, history, {"gpu_hours", "gross_value", "fees", "take_rate", "average_price"},
             {"gross_value", "fees"});

  std::vector<Activity> customers = TRY(history.customers());
  std::erase_if(customers, [](const Activity& customer) { return customer.weeks == 0; });
  std::ranges::sort(customers, std::greater(), &Activity::amount);
  const auto from_the_top = [&](int64_t share) {
    int64_t sum = 0;
    for (const Activity& customer :
         std::span(customers).first((customers.size() * share + 99) / 100))
      sum += customer.amount;
    return sum;
  };
  const int64_t gross = from_the_top(100);
  add_figure(page, "customers", "Paying customers", count, count_of(std::ssize(customers)));
  add_figure(page, "revenue_per_customer", "Revenue per customer", money,
             money_per(gross, std::ssize(customers)));
  for (const int64_t share : {1, 5, 10})
    add_figure(page, fmt::format("top_{}", share), fmt::format("From the top {}%", share), percent,
               percent_of(from_the_top(share), gross));
  if (customers.size() >= 10 && 2 * from_the_top(10) > gross)
    page.findings.push_back(fmt::format(
        "The top tenth of customers bring {}% of the gross value, and the largest alone {}%.",
        *percent_of(from_the_top(10), gross), *percent_of(customers.front().amount, gross)));

  std::map<std::string, std::pair<int64_t, int64_t>> cohorts;
  for (const Activity& customer : customers) {
    auto& [members, amount] = cohorts[cohort_of(customer)];
    ++members;
    amount += customer.amount;
  }
  protocol::FigureTable table{"by_cohort",
                              "By the month of a customer's first purchase",
                              "Cohort",
                              {{"customers", "Paying customers", count},
                               metric("gross_value").measure,
                               {"revenue_per_customer", "Revenue per customer", money}},
                              protocol::ChartKind::bars,
                              {"revenue_per_customer"}};
  for (const auto& [cohort, sums] : cohorts)
    table.rows.push_back(
        {cohort,
         {count_of(sums.first), money_per(sums.second), money_per(sums.second, sums.first)}});
  page.tables.push_back(std::move(table));
  return {};
}

}  // namespace sublet::control::insights::market
