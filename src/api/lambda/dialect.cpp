#include "api/lambda/dialect.hpp"

#include "base/text.hpp"

namespace sublet::api::lambda {

net::Response error_for(const net::Request& request, const net::Refusal& refusal) {
  const auto is = [&](std::string_view codes) {
    return std::ranges::count(text::words(codes), refusal.code) > 0;
  };
  const auto is_of = [&](std::string_view part) { return request.target.contains(part); };
  std::pair<int, std::string_view> theirs{400, "global/invalid-parameters"};
  if (refusal.status == 401) {
    theirs = {401, "global/invalid-api-key"};
  } else if (refusal.status == 402 || refusal.status == 403) {
    theirs = {403, "global/account-inactive"};
  } else if (refusal.status == 404 && !is_of("/ssh-keys/")) {
    theirs = {404, "global/object-does-not-exist"};
  } else if (refusal.status == 429 || refusal.status >= 500) {
    theirs = {refusal.status,
              refusal.status == 429 ? "global/rate-limited" : "global/internal-error"};
  } else if (is("insufficient_capacity no_addresses")) {
    theirs.second = "instance-operations/launch/insufficient-capacity";
  } else if (is("quota_exceeded limit_reached") && !is_of("/ssh-keys")) {
    theirs.second = "global/quota-exceeded";
  } else if (is("wrong_region")) {
    theirs.second = "instance-operations/launch/file-system-in-wrong-region";
  } else if (is("name_taken") && is_of("/filesystems")) {
    theirs.second = "global/duplicate";
  } else if (is("in_use volume_attached") && request.method == "DELETE") {
    theirs.second = is_of("/filesystems") ? "filesystems/filesystem-in-use"
                                          : "firewall-rulesets/firewall-ruleset-in-use";
  }
  return {.status = theirs.first,
          .headers = {{"content-type", "application/json"}},
          .body = fmt::format(
              R"({{"error":{{"code":"{}","message":{},"suggestion":{}}}}})", theirs.second,
              json::quote(refusal.detail),
              json::quote(fmt::format("Sublet's own code is {}, and the request's id is {}.",
                                      refusal.code, request.id)))};
}

wire::Region region_of(const control::Policy& policy, const std::string& own) {
  const auto named = policy.lambda.regions.find(own);
  return {named != policy.lambda.regions.end() ? named->second
          : own == "default"                   ? "us-east-1"
                                               : own,
          own};
}

Result<std::vector<std::string>> own_regions(Tx& tx) {
  return tx.select<std::string>(
      "SELECT DISTINCT region FROM nodes WHERE removed = 0 AND supplier IS NULL ORDER BY 1");
}

Result<std::string> own_region(Tx& tx, const control::Policy& policy, const std::string& theirs) {
  std::vector<std::string> names;
  for (const std::string& own : TRY(own_regions(tx))) {
    if (names.emplace_back(region_of(policy, own).name) == theirs) return own;
  }
  return invalid("there is no region \"{}\"; choose from {}", text::printable(theirs),
                 text::join(names, ", "));
}

}  // namespace sublet::api::lambda
