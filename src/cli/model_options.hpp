// The options that describe a model, for the operator's models and for tenants' endpoints.
#pragma once

#include "cli/session.hpp"
#include "protocol/models.hpp"

namespace sublet::cli {

std::vector<Option> model_options(Role side);
// What is given replaces that part of `before`, which is blank for a new model.
Result<protocol::ModelChange> change_from(const Given& given, const protocol::Model& before);

std::vector<Option> token_limit_options();
Result<protocol::TokenLimits> token_limits_from(const Given& given,
                                                protocol::TokenLimits before = {});

}  // namespace sublet::cli
