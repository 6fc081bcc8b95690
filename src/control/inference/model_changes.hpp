// Applies a change to a model's settings, with their defaults and bounds.
#pragma once

#include "control/inference/models.hpp"

namespace sublet::control::inference {

constexpr int64_t kMostReplicas = 32;
constexpr size_t kMostUpstreams = 64;

Result<> apply(const protocol::ModelChange& change, protocol::Model& model, ModelSecrets& secrets);

}  // namespace sublet::control::inference
