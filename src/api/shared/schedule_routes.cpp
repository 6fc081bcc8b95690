// Finding room before ordering, and seeing what is promised.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/insights/schedule.hpp"
#include "control/orders/quotes.hpp"

namespace sublet::api {

void add_schedule_routes(Routes& routes, const Service& service) {
  using namespace control;
  using protocol::Permission;
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);
  routes.add(
      "GET", routes.v1("/availability"),
      {"getAvailability", "Count what could be ordered now, by offer and region", reader},
      [&](Call& call, const protocol::Nothing&) -> Result<protocol::Page<protocol::Availability>> {
        return protocol::Page<protocol::Availability>{
            TRY(insights::availability(call.tx, service.policy, call.caller.org))};
      });
  routes.add("GET", routes.v1(routes.for_staff() ? "/organisations/{org}/quote" : "/quote"),
             {"getQuote", "Price an order, and find its earliest start", reader},
             [&](Call& call, const protocol::Wish& wish) -> Result<protocol::Quote> {
               if (wish.offer.empty() || wish.gpus == Eighths())
                 return fail(ErrorKind::invalid, "missing_field", "{}: this parameter is required",
                             wish.offer.empty() ? "offer" : "gpus");
               return orders::quote(call.tx, service.policy, TRY(tenant_in(call)).org, wish);
             });
  routes.add("GET", routes.v1("/calendar"),
             {.name = "getCalendar",
              .summary = "List reservations, terms and maintenance over a period",
              .needs = reader,
              .compressed = true},
             [](Call& call, const protocol::PeriodQuery& query) -> Result<protocol::Calendar> {
               return insights::calendar(call.tx, TRY(scope_asked_for(call, std::nullopt)), query);
             });
}

}  // namespace sublet::api
