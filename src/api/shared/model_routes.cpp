// Models: the operator's, tenants' dedicated endpoints, and what they are used for.
#include "api/owned_lists.hpp"
#include "api/service.hpp"
#include "control/inference/figures.hpp"
#include "control/metering/tokens.hpp"

namespace sublet::api {
namespace {

using namespace control;
using inference::StoredModel;
using protocol::Model;
using protocol::Nothing;
using protocol::Page;
using protocol::Permission;

Result<StoredModel> model_in(Call& call) {
  if (call.caller.is_staff) {
    StoredModel model = TRY(inference::model_for_staff(call.tx, call.id()));
    if (model.project) call.visit.trail.orgs.insert(*model.org);
    return model;
  }
  auto found = TRY(
      call.tx.find<StoredModel>("WHERE org = ? AND project IS NOT NULL AND (id = ? OR name = ?)",
                                call.caller.org, call.id(), call.id()));
  if (found && call.tenant().covers(found->project)) return *std::move(found);
  return not_found("you have no endpoint \"{}\"", text::printable(call.id()));
}

Result<Page<Model>> list_models(Call& call, const protocol::PageQuery& query) {
  const store::Where where =
      call.caller.is_staff ? store::Where() : call.tenant().rows().add("project IS NOT NULL");
  return present(TRY(store::page<StoredModel>(call.tx, TRY(page_of(query)), where)),
                 [&](const StoredModel& model) { return view_of(call.tx, model); });
}

// The input may hold secrets, so the audit log is given the rest of it.
void note_change(Call& call, protocol::ModelChange change) {
  change.secrets.reset();
  change.upstream_key.reset();
  if (change.deployment) change.deployment->env.clear();
  call.visit.trail.detail = json::print(change, json::Writing::skip_empty);
}

void add_staff_model_routes(Routes& routes, const Service& service) {
  const inference::Context context{service.policy, service.keys.sealer};
  routes.add("POST", "/operator/v1/models",
             {"createModel", "Serve a model", Permission::administer_cloud, 201},
             [context](Call& call, const protocol::ModelChange& request) -> Result<Model> {
               note_change(call, request);
               return view_of(
                   call.tx, TRY(inference::create_model(call.tx, context, std::nullopt, request)));
             });
  routes.add("PATCH", "/operator/v1/models/{id}",
             {"changeModel", "Change a model", Permission::administer_cloud},
             [context](Call& call, const protocol::ModelChange& change) -> Result<Model> {
               const StoredModel model = TRY(model_in(call));
               if (model.project)
                 return fail(ErrorKind::conflict, "not_yours",
                             "only its tenant can change a dedicated endpoint");
               note_change(call, change);
               return view_of(call.tx,
                              TRY(inference::change_model(call.tx, context, model.id, change)));
             });
  routes.add(
      "GET", "/operator/v1/models/{id}/figures",
      {"getModelFigures", "Read a model's revenue, cost and latency", Permission::read_cloud},
      [&](Call& call, const protocol::UsageQuery& query) -> Result<protocol::ModelFigures> {
        return inference::figures_of(call.tx, service.policy.billing, TRY(model_in(call)), query);
      });
}

void add_endpoint_routes(Routes& routes, const Service& service) {
  const inference::Context context{service.policy, service.keys.sealer};
  routes.add(
      "GET", "/v1/models",
      {"listModelOffers", "List the models that you can call, with their prices",
       Permission::read_account},
      [&](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::ModelOffer>> {
        return present(store::page_through(
            TRY(inference::models_on_sale(call.tx, service.policy.billing, call.tenant())),
            TRY(page_of(query))));
      });
  routes.add("POST", "/v1/endpoints",
             {"createEndpoint", "Run a model on leases of your own", Permission::run_leases, 201},
             [context](Call& call, const protocol::EndpointChange& request) -> Result<Model> {
               const identity::Project project =
                   TRY(identity::project(call.tx, call.tenant(), request.project));
               note_change(call, request.as_model());
               return view_of(call.tx, TRY(inference::create_model(call.tx, context, project,
                                                                   request.as_model())));
             });
  routes.add("PATCH", "/v1/endpoints/{id}",
             {"changeEndpoint", "Change a dedicated endpoint", Permission::run_leases},
             [context](Call& call, const protocol::EndpointChange& change) -> Result<Model> {
               const ModelId id = TRY(model_in(call)).id;
               if (change.project) return invalid("project: it cannot be changed");
               note_change(call, change.as_model());
               return view_of(
                   call.tx, TRY(inference::change_model(call.tx, context, id, change.as_model())));
             });
}

}  // namespace

void add_model_routes(Routes& routes, const Service& service) {
  const bool staff = routes.for_staff();
  const std::string collection = staff ? "/operator/v1/models" : "/v1/endpoints";
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);
  routes.add("GET", collection,
             {staff ? "listModels" : "listEndpoints",
              staff ? "List models and tenants' endpoints" : "List dedicated endpoints", reader},
             [](Call& call, const protocol::PageQuery& query) { return list_models(call, query); });
  routes.add("GET", collection + "/{id}",
             {staff ? "getModel" : "getEndpoint", "Show a model and its replicas", reader},
             [](Call& call, const Nothing&) -> Result<Model> {
               return view_of(call.tx, TRY(model_in(call)));
             });
  routes.add(
      "DELETE", collection + "/{id}",
      {staff ? "removeModel" : "removeEndpoint", "Stop serving a model, and end its replicas",
       routes.either(Permission::run_leases, Permission::administer_cloud)},
      [](Call& call, const Nothing&) -> Result<Model> {
        const StoredModel model = TRY(model_in(call));
        TRY(inference::remove_model(call.tx, model.id));
        return model.spec;
      });
  routes.add("GET", routes.v1(staff ? "/organisations/{org}/usage/tokens" : "/usage/tokens"),
             {"getTokenUsage", "Read how many tokens were used",
              routes.either(Permission::read_account, Permission::read_cloud)},
             [&](Call& call, const protocol::TokenQuery& query) -> Result<protocol::TokenUsage> {
               return metering::token_usage(call.tx, service.policy.billing, TRY(tenant_in(call)),
                                            query);
             });
  staff ? add_staff_model_routes(routes, service) : add_endpoint_routes(routes, service);
}

}  // namespace sublet::api
