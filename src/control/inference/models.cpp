#include "control/inference/models.hpp"

#include "control/catalog/offers.hpp"
#include "control/contracts/accounts.hpp"
#include "control/identity/owned.hpp"
#include "control/inference/engines.hpp"
#include "control/inference/figures.hpp"
#include "control/inference/model_changes.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/orders/drafts.hpp"
#include "control/products/pod.hpp"
#include "control/storage/volume.hpp"

namespace sublet::control::inference {
namespace {

constexpr int64_t kMostEndpoints = 20;

struct StoredSpec {
  protocol::Model spec;
};
SUBLET_RECORD(StoredSpec, spec)

Result<OrgId> house(Tx& tx, const Policy& policy) {
  if (const auto known = TRY(tx.select<OrgId>("SELECT org FROM inference_house")); !known.empty())
    return known.front();
  std::string name = "inference";
  if (!identity::check_free_name(tx, name)) name += "-" + tx.random().token(4);
  OrgId org = TRY(identity::create_organisation(tx, {name, protocol::Quota{100'000, 100'000}})).id;
  TRY(contracts::change_contract(tx, policy.billing, org, {.use = protocol::AccountUse::internal}));
  TRY(tx.execute("INSERT INTO inference_house (org) VALUES (?)", org));
  return org;
}

// So that a deployment which could never start is refused, and not left to fail.
Result<> check_deployment(Tx& tx, const Policy& policy, const StoredModel& model,
                          const ModelSecrets& secrets) {
  const identity::Project holder = TRY(holder_of(tx, policy, model));
  protocol::LeaseOrder order = order_for(model.spec);
  order.secrets = secrets.env;
  TRY(products::pod_spec(order));
  if (TRY(orders::draft(tx, policy, holder.org, order.wish())).terms.product !=
      protocol::Product::pod)
    return invalid("offer: replicas are pods, and {} sells something else", *order.offer);
  for (const protocol::MountRequest& mount : order.volumes) {
    if (TRY(identity::owned<storage::Volume>(tx, {holder.org, {{holder.id}}}, "volume",
                                             mount.volume))
            .class_ != protocol::VolumeClass::shared)
      return invalid("volumes: {} is a block volume, which only one replica could mount",
                     mount.volume);
  }
  if (!*model.spec.scaling->interruptible) return {};
  order.term = protocol::Term::interruptible;
  TRY(orders::draft(tx, policy, holder.org, order.wish()));
  return {};
}

void announce(Tx& tx, const StoredModel& model) {
  tx.notify(fmt::format("{}{}", kModelsTopic, model.org.value_or(OrgId())));
}

// What its pods are made from.
std::string recipe_of(const protocol::Model& model, const ModelSecrets& secrets) {
  return model.deployment ? json::print(order_for(model)) + json::print(secrets.env) + model.version
                          : "";
}

Result<> take_change(Tx& tx, const Context& context, StoredModel& model, ModelSecrets secrets,
                     const protocol::ModelChange& change) {
  const std::string before = recipe_of(model.spec, secrets);
  TRY(apply(change, model.spec, secrets));
  if (recipe_of(model.spec, secrets) != before) ++model.spec.revision;
  if (change.deployment || change.scaling || change.secrets)
    TRY(about("deployment", check_deployment(tx, context.policy, model, secrets)));
  model.sealed = context.sealer.seal(json::print(secrets), tx.random());
  model.failures = 0;
  model.retry_at.reset();
  announce(tx, model);
  return {};
}

Result<> check_new_name(Tx& tx, const StoredModel& model) {
  if (model.name.size() > 100 || !text::is_word(model.name, "-_./:@") ||
      !text::is_word(model.name.substr(0, 1)) || ModelId::parse(model.name))
    return invalid(
        "name: use up to 100 letters, digits and - _ . / : @, starting with a letter or digit");
  // The operator's own are found by name alone, whoever they are for.
  const auto clashes = TRY(tx.all<StoredModel>("WHERE name = ?", model.name));
  if (std::ranges::any_of(clashes, [&](const StoredModel& other) {
        return other.org == model.org || (!other.project && !model.project);
      }))
    return fail(ErrorKind::conflict, "name_taken", "name: there is already a model \"{}\"",
                model.name);
  if (!model.project || TRY(tx.value<int64_t>("SELECT COUNT(*) FROM models WHERE org = ?",
                                              model.org)) < kMostEndpoints)
    return {};
  return fail(ErrorKind::conflict, "quota_exceeded",
              "an organisation has at most {} endpoints; remove one first", kMostEndpoints);
}

}  // namespace

Result<ModelSecrets> StoredModel::secrets(const crypto::Sealer& sealer) const {
  return json::parse<ModelSecrets>(TRY(sealer.open(sealed)));
}

Result<StoredModel> create_model(Tx& tx, const Context& context,
                                 const std::optional<identity::Project>& project,
                                 const protocol::ModelChange& request) {
  const auto missing = [](std::string_view field) {
    return fail(ErrorKind::invalid, "missing_field", "{}: this field is required", field);
  };
  if (!request.name) return missing("name");
  if (project ? !request.deployment : !request.price_per_million)
    return missing(project ? "deployment" : "price_per_million");
  if (request.deployment.has_value() == request.upstreams.has_value())
    return invalid("upstreams: give them or a `deployment`, and not both");
  TRY(tx.lock_placement());
  StoredModel model{.id = tx.new_id<ModelId>(), .name = *request.name, .costed_at = tx.now()};
  if (request.private_to)
    model.org = TRY(about("private_to", identity::organisation(tx, *request.private_to))).id;
  if (project) {
    TRY(identity::check_standing(TRY(identity::organisation(tx, project->org.text()))));
    model.org = project->org;
    model.project = project->id;
  }
  TRY(check_new_name(tx, model));
  model.spec = {model.id, model.name, model.org, model.project};
  model.spec.created_at = tx.now();
  TRY(take_change(tx, context, model, {.salt = tx.random().token(32)}, request));
  TRY(tx.insert(model));
  return model;
}

Result<StoredModel> change_model(Tx& tx, const Context& context, const ModelId& id,
                                 const protocol::ModelChange& change) {
  StoredModel model = TRY(lock_model(tx, id));
  if (change.name.value_or(model.name) != model.name) return invalid("name: it cannot be changed");
  if (change.private_to) return invalid("private_to: it cannot be changed");
  if (model.spec.deployment ? change.upstreams.has_value() : change.deployment.has_value())
    return invalid("upstreams: a model has them or a `deployment` for all its life");
  TRY(record_cost(tx, model));
  TRY(take_change(tx, context, model, TRY(model.secrets(context.sealer)), change));
  TRY(tx.update(model));
  return model;
}

Result<> remove_model(Tx& tx, const ModelId& id) {
  const StoredModel model = TRY(lock_model(tx, id));
  for (const protocol::Replica& replica : TRY(replicas_of(tx, id))) {
    leases::Lease lease = TRY(leases::lock(tx, *TRY(leases::find(tx, replica.lease))));
    TRY(lifecycle::release(tx, lease, "Terminating, because its model was removed."));
  }
  for (const char* rows : {"replicas WHERE model", "model_hours WHERE model", "models WHERE id"})
    TRY(tx.execute(fmt::format("DELETE FROM {} = ?", rows), id));
  announce(tx, model);
  return {};
}

Result<StoredModel> lock_model(Tx& tx, const ModelId& id) {
  TRY(tx.lock_placement());
  return model_for_staff(tx, id.text());
}

Result<StoredModel> model_for_staff(Tx& tx, std::string_view reference) {
  auto found = TRY(
      tx.find<StoredModel>("WHERE id = ? OR (name = ? AND project IS NULL)", reference, reference));
  if (!found) return not_found("there is no model \"{}\"", text::printable(reference));
  return *std::move(found);
}

Result<std::vector<protocol::Replica>> replicas_of(Tx& tx, const ModelId& model) {
  return tx.all<protocol::Replica>("WHERE model = ? ORDER BY lease", model);
}

Result<protocol::Model> view_of(Tx& tx, const StoredModel& model) {
  protocol::Model shown = model.spec;
  shown.replicas = TRY(replicas_of(tx, model.id));
  return shown;
}

bool is_open_to(const protocol::Model& model, const identity::Tenant& tenant) {
  return model.org.value_or(tenant.org) == tenant.org &&
         (!model.project || tenant.covers(model.project));
}

Result<std::vector<protocol::Model>> models_open_to(Tx& tx, const identity::Tenant& tenant) {
  auto models = TRY(
      tx.select<StoredSpec>("SELECT spec FROM models WHERE org IS NULL OR org = ?", tenant.org));
  std::ranges::sort(
      models, {}, [](const StoredSpec& each) { return std::pair(each.spec.name, !each.spec.org); });
  std::vector<protocol::Model> open;
  for (auto& [model] : models) {
    if (is_open_to(model, tenant) && (open.empty() || open.back().name != model.name))
      open.push_back(std::move(model));
  }
  return open;
}

Result<std::vector<protocol::ModelOffer>> models_on_sale(Tx& tx, const BillingPolicy& policy,
                                                         const identity::Tenant& tenant) {
  using protocol::Tier;
  const Percent paid = TRY(discount_of(tx, tenant.org)).rest();
  std::vector<protocol::ModelOffer> offers;
  for (const protocol::Model& model : TRY(models_open_to(tx, tenant))) {
    const auto prices = [&](Tier tier) { return model.list_prices(tier).times(paid); };
    offers.push_back({model.name, model.project.has_value(), model.context_tokens,
                      model.default_output_tokens, prices(Tier::standard), prices(Tier::batch),
                      model.priority_surcharge > Percent() ? std::optional(prices(Tier::priority))
                                                           : std::nullopt,
                      policy.currency, model.limits});
  }
  return offers;
}

Result<Percent> discount_of(Tx& tx, const OrgId& org) {
  return catalog::Offer().discount_under(TRY(contracts::account(tx, org)).contract);
}

Result<identity::Project> holder_of(Tx& tx, const Policy& policy, const StoredModel& model) {
  if (model.project) return identity::project(tx, {*model.org}, model.project->text());
  return identity::project(tx, {TRY(house(tx, policy))}, std::nullopt);
}

}  // namespace sublet::control::inference
