// `sublet login` through the browser.
#include "api/service.hpp"
#include "control/accounts/cli_logins.hpp"

namespace sublet::api {

using namespace control;
using protocol::CliLoginRequest;
using protocol::Code;

void add_cli_login_routes(Routes& routes, const Service& service) {
  const bool staff = routes.for_staff();
  routes.add(
      "POST", routes.v1("/cli-logins"),
      {"beginCliLogin", "Ask for a key for a command line", Needs::nothing, 201, Trace::never},
      [&service, staff](Call& call, const protocol::NewCliLogin& request) {
        return accounts::begin_cli_login(call.tx, service.policy.site, call.caller.client, staff,
                                         request);
      });
  routes.add("POST", routes.v1("/cli-logins/preview"),
             {"previewCliLogin", "Show which machine is asking", Needs::person, 200, Trace::never},
             [staff](Call& call, const Code& given) {
               return accounts::cli_login_request(call.tx, staff, given.code);
             });
  routes.add("POST", routes.v1("/cli-logins/approve"),
             {"approveCliLogin", "Let a command line act as you", Needs::person},
             [staff](Call& call, const Code& given) -> Result<CliLoginRequest> {
               CliLoginRequest approved = TRY(
                   accounts::approve_cli_login(call.tx, staff, given.code, *call.caller.session));
               call.visit.trail.detail = json::print(approved);
               return approved;
             });
  routes.add(
      "POST", routes.v1("/cli-logins/collect"),
      {"collectCliKey", "Collect the key, once it is approved", Needs::nothing, 200, Trace::never},
      [staff](Call& call, const protocol::CliLoginSecret& given) -> Result<protocol::CliLoginKey> {
        const auto key = TRY(accounts::collect_cli_key(call.tx, staff, given.secret));
        return protocol::CliLoginKey{key ? key->secret : std::nullopt};
      });
}

}  // namespace sublet::api
