// Listings that tenants' and operators' commands share.
#pragma once

#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "protocol/faults.hpp"
#include "protocol/identity.hpp"
#include "protocol/leases.hpp"
#include "protocol/notifications.hpp"
#include "protocol/offers.hpp"

namespace sublet::cli {

// `path` is the collection, on either listener.
Result<> show_offers(Api& api, const Given& given, const std::string& path);
// A line on each thing that it has beyond a price on demand.
std::vector<std::string> more_terms_of(const protocol::Offer& offer);
Result<> show_leases(Api& api, const Given& given, Role role);

// Its network, security groups, public address, bandwidth and volumes.
std::vector<Row> fitting_rows(const protocol::Lease& lease);
std::string describe_progress(const protocol::Progress& progress);
void print_test(const protocol::GpuTest& test);

// The query that passes on each option of those names that was given.
net::Form query_from(const Given& given, const std::vector<std::string>& names);
// The query that has each field of a record that is set.
std::string query_of(const Shape& record, const void* value);
template <class Record>
std::string query_of(const Record& record) {
  return query_of(shape_of<Record>(), &record);
}
// Posts EMAIL, --role and --project to a collection of invitations.
Result<> invite(Api& api, const Given& given, const std::string& path);

// ls, create and rm for the API keys in the collection that `path_of` gives.
Command key_commands(Role role, std::string summary, const std::vector<Option>& scope,
                     const std::function<std::string(const Given&)>& path_of);

}  // namespace sublet::cli
