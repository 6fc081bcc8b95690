// A GGUF file of a one-layer Llama with random weights, for the real llama.cpp to serve.
#pragma once

#include <string>

namespace sublet {

// It writes printable ASCII and never stops by itself, so a request's limit is its output.
std::string tiny_model();

}  // namespace sublet
