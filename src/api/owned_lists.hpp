// Pages through what organisations own, for tenants and for staff alike.
#pragma once

#include "api/lookups.hpp"
#include "api/routes.hpp"
#include "control/identity/owned.hpp"
#include "protocol/fittings.hpp"

namespace sublet::api {

template <class Row, class Query>
Result<store::PageOf<Row>> owned_page(Call& call, const Query& query,
                                      const std::function<void(store::Where&)>& narrow = {}) {
  store::Where where = control::identity::rows_of(TRY(scope_asked_for(call, query.org)));
  if constexpr (requires { query.project; }) where.given("project = ?", query.project);
  if (narrow) narrow(where);
  auto page = TRY(store::page<Row>(call.tx, TRY(page_of(query)), where));
  for (const Row& row : page.rows) call.visit.trail.orgs.insert(row.org);
  return page;
}

}  // namespace sublet::api
