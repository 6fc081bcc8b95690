#include "control/inference/engines.hpp"

namespace sublet::control::inference {
namespace {

using protocol::Engine;
using Words = std::vector<std::string>;

// The images of vLLM and llama.cpp have the server as their entrypoint, and SGLang's has none.
Words command_for(const protocol::Model& model) {
  const protocol::Deployment& deployment = *model.deployment;
  const std::string gpus = std::to_string(std::max<int64_t>(deployment.gpus.whole(), 1)),
                    context = std::to_string(model.context_tokens),
                    slots = std::to_string(model.concurrency);
  if (model.engine == Engine::vllm) {
    return {"--model",
            deployment.weights,
            "--served-model-name",
            model.name,
            "--max-model-len",
            context,
            "--tensor-parallel-size",
            gpus,
            "--max-num-seqs",
            slots,
            "--enable-prompt-tokens-details"};
  }
  if (model.engine == Engine::sglang) {
    return {"python3",
            "-m",
            "sglang.launch_server",
            "--model-path",
            deployment.weights,
            "--served-model-name",
            model.name,
            "--context-length",
            context,
            "--tp-size",
            gpus,
            "--max-running-requests",
            slots,
            "--enable-cache-report"};
  }
  // Its context is divided among its slots.
  return {deployment.weights.starts_with('/') ? "--model" : "--hf-repo",
          deployment.weights,
          "--alias",
          model.name,
          "--parallel",
          slots,
          "--ctx-size",
          std::to_string(model.context_tokens * model.concurrency),
          "--n-gpu-layers",
          "999"};
}

std::string usual_image(Engine engine) {
  if (engine == Engine::vllm) return "docker.io/vllm/vllm-openai:v0.11.0";
  return engine == Engine::sglang ? "docker.io/lmsysorg/sglang:latest"
                                  : "ghcr.io/ggml-org/llama.cpp:server-cuda";
}

}  // namespace

protocol::LeaseOrder order_for(const protocol::Model& model) {
  const protocol::Deployment& deployment = *model.deployment;
  Words command = command_for(model);
  command.insert(command.end(), deployment.arguments.begin(), deployment.arguments.end());
  command.insert(command.end(), {"--host", "127.0.0.1", "--port", std::to_string(kEnginePort)});
  return {.offer = deployment.offer,
          .gpus = deployment.gpus,
          .image = deployment.image.value_or(usual_image(model.engine)),
          .command = command,
          .env = deployment.env,
          .on_exit = protocol::OnExit::terminate,
          .without_ssh_key = true,
          .region = deployment.region,
          .volumes = deployment.volumes};
}

}  // namespace sublet::control::inference
