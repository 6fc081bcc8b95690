// What a node finds wrong with itself, and the work and the tests that it is asked for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.hpp"
#include "base/shape.hpp"
#include "protocol/market.hpp"

namespace sublet::protocol {

// Mildest first.
SUBLET_ENUM(Remedy, none, restart_app, reset_gpu, reboot_node, inspect)

// A `link` is a NIC or an InfiniBand port. A metal node's faults are of its `bmc`, or of the
// `server` as a whole.
SUBLET_ENUM(Component, gpu, nvswitch, driver, node, link, drive, service, bmc, server)

// Whether GPUs must pass a test under load once it has been repaired.
constexpr bool bears_on_gpus(Component component) { return component <= Component::node; }

struct Fault {
  bool operator==(const Fault&) const = default;
  bool is_like(const Fault& other) const {
    return std::tie(code, component, device, xid, action, lease) ==
           std::tie(other.code, other.component, other.device, other.xid, other.action,
                    other.lease);
  }

  std::string code;
  Component component{};
  std::string device;  // A GPU's UUID, or the name of the link, drive or service.
  Remedy action{};
  bool impairs = false;  // Those who hold it are not getting what was sold.
  std::string detail;
  std::optional<int> xid;
  std::optional<LeaseId> lease;  // Whose program it was, with `restart_app`.
  std::string boot;
  int64_t since_ms = 0;  // On that boot's monotonic clock.
  int64_t count = 1;
  bool over = false;
};
SUBLET_RECORD(Fault, code, component, device, action, impairs, detail, xid, lease, boot, since_ms,
              count, over)

SUBLET_ENUM(TestResult, passed, failed, not_tried)

struct TestStep {
  std::string name;
  TestResult result{};
  std::string found;
  std::optional<int64_t> gb_per_s;  // Of the step that measures bandwidth.
};
SUBLET_RECORD(TestStep, name, result, found, gb_per_s)

struct GpuTest {
  const TestStep* failure() const {
    const auto found = std::ranges::find(steps, TestResult::failed, &TestStep::result);
    return found == steps.end() ? nullptr : &*found;
  }

  std::string gpu;
  std::string serial;
  std::string firmware;
  std::vector<TestStep> steps;
};
SUBLET_RECORD(GpuTest, gpu, serial, firmware, steps)

// The checks that a run passed before its meter opened.
struct HandOver {
  LeaseId lease;
  int64_t run = 0;
  Time at;
  std::string driver;
  bool simulated = false;
  std::vector<GpuTest> gpus;

  static constexpr Note kNotes[] = {{"run", "Counts the lease's starts."}};
};
SUBLET_RECORD(HandOver, lease, run, at, driver, simulated, gpus)

struct Versions {
  bool operator==(const Versions&) const = default;

  std::optional<std::string> driver;
  std::optional<std::string> firmware;
  std::optional<std::string> os;
  std::optional<std::string> kernel;

  static constexpr Note kNotes[] = {
      {"driver", "Null takes any, as for the other three. A `*` at the end takes any ending."},
      {"firmware", "Each GPU's VBIOS."},
      {"os", "ID and VERSION_ID from os-release, such as `debian 12`."}};
};
SUBLET_RECORD(Versions, driver, firmware, os, kernel)

// `measure` validates a supplier's GPUs, and times its disk and its link.
SUBLET_ENUM(TaskKind, collect, reset, reboot, upgrade, validate, measure)

struct Task {
  std::string id;
  TaskKind kind{};
  std::vector<std::string> gpus;
  std::string device;  // A validation that passes ends the faults that were latched on this.
  std::string boot;    // The boot that a reboot is to end.
  std::optional<Versions> versions;
};
SUBLET_RECORD(Task, id, kind, gpus, device, boot, versions)

constexpr size_t kMostBundleBytes = size_t{128} * 1024;

struct TaskResult {
  std::string id;
  bool done = false;
  std::string detail;  // Why not; or the bundle that was collected.
  std::vector<GpuTest> tests;
  std::optional<HostFigures> measured;
};
SUBLET_RECORD(TaskResult, id, done, detail, tests, measured)

// What a node sends and fetches to time its link.
constexpr size_t kBallastBytes = size_t{512} * 1024;
struct Ballast {
  std::string text;
};
SUBLET_RECORD(Ballast, text)

}  // namespace sublet::protocol
