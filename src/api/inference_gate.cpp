#include "api/inference_gate.hpp"

#include "control/inference/engines.hpp"

namespace sublet::api {

std::string key_name_of(const Caller& caller) {
  return caller.key ? caller.key->id.text() : "console";
}

gateway::Wiring wiring_for(const Service& service, net::Loop& loop, const Clock& clock, Gate gate,
                           host::Path spool, gateway::Lead lead) {
  const auto gatekeeper =
      std::make_shared<Gatekeeper>(Listener::tenant, service, clock, std::move(gate));
  const auto identify = [&service, gatekeeper](
                            const net::Request& request,
                            protocol::Permission permission) -> Result<gateway::Identity> {
    // An inference request changes nothing, and has limits of its own.
    const bool is_inference = request.method == "POST" && !request.target.contains("/v1/files");
    Caller caller = gatekeeper->stranger(request);
    TRY(gatekeeper->admit(request, {.needs = permission, .paced = !is_inference}, caller));
    gateway::Identity who{caller.tenant(), {}, key_name_of(caller)};
    if (caller.key) who.limits = caller.key->token_limits;
    if (request.method != "POST") return who;
    const std::string named(request.header("openai-project"));
    who.project =
        TRY(service.database.read([&](Tx& tx) {
          return about("the header OpenAI-Project",
                       control::identity::project(
                           tx, who.tenant, named.empty() ? std::nullopt : std::optional(named)));
        })).id;
    return who;
  };
  const auto dial = [&service](const LeaseId& id) {
    return service.database.read([&](Tx& tx) -> Result<std::string> {
      const auto lease = TRY(control::leases::find(tx, id));
      if (!lease || !is_delivered(lease->state)) return not_found("its pod is not running");
      return service.dialler.dial(tx, *lease, control::inference::kEnginePort);
    });
  };
  return {loop,  service.database, service.policy, service.keys.sealer, *service.placer,
          clock, identify,         dial,           std::move(spool),    std::move(lead)};
}

}  // namespace sublet::api
