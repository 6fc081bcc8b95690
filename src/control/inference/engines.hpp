// How each engine is started in a pod.
#pragma once

#include "protocol/models.hpp"

namespace sublet::control::inference {

// On the pod's loopback, where only the gateway's tunnels reach it.
constexpr int kEnginePort = 8000;

// With no name, project, term or secrets.
protocol::LeaseOrder order_for(const protocol::Model& model);

}  // namespace sublet::control::inference
