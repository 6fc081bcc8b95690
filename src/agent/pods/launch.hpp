// Brings a pod from nothing, or from its disk, to the point where its owner can log in.
#pragma once

#include <functional>

#include "agent/pods/disk.hpp"
#include "agent/pods/record.hpp"
#include "agent/pods/workshop.hpp"

namespace sublet::agent {

// Told of each advance. An error, such as a change of orders, ends the launch.
using OnProgress = std::function<Result<>(protocol::Phase phase, const std::string& progress)>;

// Expects no container to exist. Returns the pod's init, which has passed the hand-over checks and
// has run nothing of the image. After a failure, remove the container.
Result<host::Process> launch(const Workshop& shop, PodRecord& record,
                             const protocol::PodOrder& order, const OnProgress& on_progress);

Result<> take_gpus(const Workshop& shop, const Condition& node, const PodRecord& record);
// A GPU that has failed a test goes off sale, and the start fails with it.
Result<> take_receipt(const Workshop& shop, const Condition& node, PodRecord& record,
                      std::vector<protocol::GpuTest> tests);
// Gives it its links. The firewall must have admitted it.
Result<> connect_pod(const Workshop& shop, const PodRecord& record, const host::Process& init);

Disk disk_of(const Layout& layout, const PodRecord& record);
Result<> save(const Layout& layout, const PodRecord& record);
void log_step(const LeaseId& lease, std::string_view step);

}  // namespace sublet::agent
