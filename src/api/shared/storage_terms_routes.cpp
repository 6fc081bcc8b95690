// What storage and addresses cost and promise, and the receipts for what was wiped.
#include "api/service.hpp"
#include "control/leases/wipe_receipts.hpp"
#include "control/metering/holdings.hpp"
#include "control/storage/classes.hpp"

namespace sublet::api {

void add_storage_terms_routes(Routes& routes, const Service& service) {
  using namespace control;
  using protocol::Nothing;
  using protocol::Page;
  using protocol::Permission;
  const Requirement customer = routes.either(Permission::read_account, Permission::read_cloud);
  routes.add(
      "GET", routes.v1("/storage-classes"),
      {"listStorageClasses", "Read what each class of storage promises", customer},
      [&](Call& call, const Nothing&) -> Result<Page<protocol::StorageClass>> {
        return Page<protocol::StorageClass>{TRY(storage::storage_classes(call.tx, service.policy))};
      });
  routes.add("GET", routes.v1("/service-prices"),
             {"listServicePrices", "List the prices of storage and addresses", customer},
             [](Call& call, const Nothing&) -> Result<Page<protocol::ServicePrice>> {
               return Page<protocol::ServicePrice>{TRY(metering::service_prices(call.tx))};
             });
  routes.add(
      "GET", routes.v1("/wipe-receipts"),
      {"listWipeReceipts", "List what was erased, how, and with what result",
       routes.either(Permission::read_leases, Permission::read_cloud)},
      [](Call& call, const protocol::WipeQuery& query) -> Result<Page<protocol::WipeReceipt>> {
        auto found = TRY(leases::wipe_receipts(call.tx, TRY(scope_asked_for(call, query.org)),
                                               query, TRY(page_of(query))));
        for (const protocol::WipeReceipt& receipt : found.rows)
          call.visit.trail.orgs.insert(receipt.org);
        return present(std::move(found));
      });
  if (!routes.for_staff()) return;
  routes.add("PUT", "/operator/v1/service-prices",
             {"setServicePrice", "Set the price of a kind of storage, or of addresses",
              Permission::manage_money, 200, Trace::with_input},
             [](Call& call, const protocol::ServicePrice& price) {
               return metering::set_service_price(call.tx, price);
             });
}

}  // namespace sublet::api
