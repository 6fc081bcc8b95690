// A model's config.json.
#include "fuzz/fuzzer.hpp"
#include "planning/model_memory.hpp"

namespace sublet::fuzz {
namespace {

const Fuzzer kModelConfigs("model_configs", 15000, [](std::string_view input) {
  const auto model = planning::ModelShape::read(input);
  if (!model) return expect_fit_to_show(model.error());
  expect(model->embedding_parameters + model->expert_parameters <= model->parameters &&
             model->full_layers >= 0 && model->window_layers >= 0,
         "the parts are within the whole");
  const auto plan = planning::plan_memory(*model, {});
  expect(!plan || (plan->weights_bytes > 0 && plan->kv_bytes >= 0 &&
                   plan->per_gpu.total_bytes >= plan->weights_bytes),
         "one GPU holds all of the weights");
});

}  // namespace
}  // namespace sublet::fuzz
