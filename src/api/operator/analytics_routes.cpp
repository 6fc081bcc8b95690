// The figures by which the market is run.
#include "api/service.hpp"
#include "control/contracts/costs.hpp"
#include "control/insights/market/reports.hpp"

namespace sublet::api {

void add_analytics_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::AcquisitionSpend;
  using protocol::AnalyticsQuery;

  routes.add("GET", "/operator/v1/market/metrics",
             {"getMarketMetrics", "Show the take rate, and each GPU model's health", read_cloud},
             [&](Call& call, const AnalyticsQuery& query) {
               return insights::market::metrics(call.tx, service.policy, query);
             });
  routes.add("GET", "/operator/v1/market/analytics",
             {.name = "getAnalytics",
              .summary = "Show a page of the market's figures",
              .needs = manage_money,
              .compressed = true},
             [&](Call& call, const AnalyticsQuery& query) {
               return insights::market::analytics(call.tx, service.policy, query);
             });
  routes.add("GET", "/operator/v1/market/analytics.csv",
             {.name = "exportAnalytics",
              .summary = "Export a page of the market's figures",
              .needs = manage_money,
              .media_type = kCsv},
             [&](Call& call, const AnalyticsQuery& query) -> Result<Content> {
               const protocol::Analytics page =
                   TRY(insights::market::analytics(call.tx, service.policy, query));
               return attachment(call.visit, fmt::format("market-{}.csv", name_of(page.page)),
                                 insights::market::analytics_csv(page));
             });
  routes.add(
      "GET", "/operator/v1/market/acquisition-spend",
      {"listAcquisitionSpend", "List what was spent on winning customers", manage_money},
      [](Call& call, const protocol::PageQuery& query) -> Result<protocol::Page<AcquisitionSpend>> {
        return present(
            TRY(store::page<AcquisitionSpend>(call.tx, TRY(page_of(query)), store::Where())));
      });
  routes.add("PUT", "/operator/v1/market/acquisition-spend",
             {"setAcquisitionSpend", "Set a month's; zero removes it", manage_money, 200,
              Trace::with_input},
             [](Call& call, const AcquisitionSpend& spend) -> Result<AcquisitionSpend> {
               TRY(contracts::set_acquisition_spend(call.tx, spend));
               return spend;
             });
}

}  // namespace sublet::api
