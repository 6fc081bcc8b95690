// Times a supplier's disk, and its link to the server.
#pragma once

#include "host/files.hpp"
#include "protocol/api_client.hpp"
#include "protocol/faults.hpp"

namespace sublet::agent {

// `folder` is on the pods' disk. The GPUs' figure is taken from their tests.
Result<protocol::HostFigures> measure_speeds(const host::Path& folder, protocol::ApiClient& server,
                                             std::span<const protocol::GpuTest> tests,
                                             const std::stop_token& stop);

}  // namespace sublet::agent
