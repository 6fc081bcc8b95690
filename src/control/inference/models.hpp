// The models that are served: the operator's, and tenants' dedicated endpoints.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "protocol/models.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Replica> = "replicas";

namespace sublet::control::inference {

// A model has changed. After it comes whose requests must wait to see that: an organisation's id,
// or nothing for everybody's.
constexpr std::string_view kModelsTopic = "models ";
constexpr std::string_view kReplicasTopic = "models of nobody";

struct ModelSecrets {
  protocol::Environment env;
  std::string upstream_key;
  std::string salt;  // Keeps each organisation's cached prompts apart.
};
SUBLET_RECORD(ModelSecrets, env, upstream_key, salt)

struct StoredModel {
  static constexpr std::string_view kTable = "models";
  Result<ModelSecrets> secrets(const crypto::Sealer& sealer) const;

  ModelId id;
  std::string name;
  std::optional<OrgId> org;
  std::optional<ProjectId> project;
  protocol::Model spec;  // Without its replicas.
  std::string sealed;
  int64_t failures = 0;  // Of replicas, in a row.
  std::optional<Time> retry_at;
  Time costed_at;  // Its replicas' time is in its figures up to here.
};
SUBLET_RECORD(StoredModel, id, name, org, project, spec, sealed, failures, retry_at, costed_at)

// What a change needs beside its transaction.
struct Context {
  const Policy& policy;
  const crypto::Sealer& sealer;
};

// With a project, it is that project's dedicated endpoint.
Result<StoredModel> create_model(Tx& tx, const Context& context,
                                 const std::optional<identity::Project>& project,
                                 const protocol::ModelChange& request);
Result<StoredModel> change_model(Tx& tx, const Context& context, const ModelId& id,
                                 const protocol::ModelChange& change);
// Ends its replicas at once. What it has been charged for stays.
Result<> remove_model(Tx& tx, const ModelId& id);

// Takes the placement lock, which guards every model, and reads it afresh.
Result<StoredModel> lock_model(Tx& tx, const ModelId& id);
// For staff: any by its id, or one of the operator's own by its name.
Result<StoredModel> model_for_staff(Tx& tx, std::string_view reference);
Result<std::vector<protocol::Replica>> replicas_of(Tx& tx, const ModelId& model);
Result<protocol::Model> view_of(Tx& tx, const StoredModel& model);

bool is_open_to(const protocol::Model& model, const identity::Tenant& tenant);
// In the order of their names. One of the tenant's own hides a shared one of the same name.
Result<std::vector<protocol::Model>> models_open_to(Tx& tx, const identity::Tenant& tenant);
Result<std::vector<protocol::ModelOffer>> models_on_sale(Tx& tx, const BillingPolicy& policy,
                                                         const identity::Tenant& tenant);
// What the organisation has off a model's list prices.
Result<Percent> discount_of(Tx& tx, const OrgId& org);

// The project that holds a model's leases. The operator's are in an organisation that is made for
// them, and pays nothing.
Result<identity::Project> holder_of(Tx& tx, const Policy& policy, const StoredModel& model);

}  // namespace sublet::control::inference
