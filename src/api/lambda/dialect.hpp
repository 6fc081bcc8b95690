// What the routes of Lambda Cloud's API have in common: its envelope, its errors and its regions.
#pragma once

#include "api/service.hpp"
#include "net/framing.hpp"
#include "protocol/lambda.hpp"
#include "protocol/networks.hpp"

namespace sublet::api::lambda {

namespace wire = protocol::lambda;

inline std::string path(std::string_view rest) { return fmt::format("{}{}", wire::kRoot, rest); }

template <class T>
Content as_data(const T& value, json::Writing writing = json::Writing::skip_null) {
  return {fmt::format(R"({{"data":{}}})", json::print(value, writing))};
}
template <class T>
Content as_data(const std::string& key, const T& value) {
  return as_data(std::map<std::string, T>{{key, value}});
}

// Lambda has few statuses and codes, so the message has the rest.
net::Response error_for(const net::Request& request, const net::Refusal& refusal);

wire::Region region_of(const control::Policy& policy, const std::string& own);
Result<std::vector<std::string>> own_regions(Tx& tx);
Result<std::string> own_region(Tx& tx, const control::Policy& policy, const std::string& theirs);

// The security group that every instance of the caller's project has. At first it lets SSH in.
Result<protocol::SecurityGroup> global_group(Call& call, bool may_create);

void add_instance_routes(Routes& routes, const Service& service);
void add_resource_routes(Routes& routes, const Service& service);
void add_firewall_routes(Routes& routes, const Service& service);

}  // namespace sublet::api::lambda
