// Runs gpu-load on one card outside any pod: bare, or under the shim with the agent's own arbiter.
#pragma once

#include <list>

#include "agent/gpus/survey.hpp"
#include "agent/shares/arbiter.hpp"
#include "host/process.hpp"

namespace sublet::agent {

// The lines that gpu-load prints.
struct ListedProcess {
  int pid = 0;
  int64_t mib = 0;
};
SUBLET_RECORD(ListedProcess, pid, mib)

struct MemoryViews {
  std::string gpu;
  int pid = 0;
  int64_t total_mib = 0;
  int64_t free_mib = 0;
  std::optional<int64_t> nvml_total_mib;
  std::optional<int64_t> nvml_free_mib;
  std::vector<ListedProcess> processes;
};
SUBLET_RECORD(MemoryViews, gpu, pid, total_mib, free_mib, nvml_total_mib, nvml_free_mib, processes)

struct WorkDone {
  int64_t at_us = 0;
  int64_t busy_us = 0;
};
SUBLET_RECORD(WorkDone, at_us, busy_us)

// A program that is killed when this is destroyed.
class Load {
 public:
  static Result<Load> start(const host::Command& command);

  pid_t pid() const { return child_.pid(); }
  host::Child& child() { return child_; }
  // Its last whole line, once it has printed one. If it fails first, what it complained of.
  Result<std::string> latest_line();
  template <class T>
  Result<T> latest() {
    return json::parse<T>(TRY(latest_line()));
  }

 private:
  Load(host::Child child, host::Descriptor output, host::Descriptor errors)
      : child_(std::move(child)), output_(std::move(output)), errors_(std::move(errors)) {}

  host::Child child_;
  host::Descriptor output_, errors_;
};

// Where a program finds its driver, and anything else that it is to be started with.
struct Surroundings {
  // `arguments` are gpu-load's.
  host::Command command(const host::Arguments& arguments) const;
  Result<Load> start(const host::Arguments& arguments) const {
    return Load::start(command(arguments));
  }
  Result<MemoryViews> allocate(int64_t mib, const std::string& path = "plain") const;

  host::Path libraries;
  std::string device;
  std::vector<std::string> environment;
  host::Arguments wrapper;
};

Surroundings bare_driver(const Survey& survey, const std::string& device);

class Rig {
 public:
  // `folder` is its own, and its path must be short enough for a socket's.
  Rig(const Survey& survey, const Card& card, host::Path folder)
      : bare(bare_driver(survey, card.facts.uuid)),
        bytes_per_eighth(*card.facts.bytes_per_eighth),
        folder_(std::move(folder)) {}

  Result<Surroundings> add_share(int64_t eighths, bool lends_idle_time = true,
                                 protocol::Isolation isolation = protocol::Isolation::cooperative);
  // As when the agent is killed, and when it comes back.
  void stop_arbiter() { arbiter.reset(); }
  Result<> start_arbiter();

  const Surroundings bare;
  const int64_t bytes_per_eighth;
  std::optional<Arbiter> arbiter{std::in_place};

 private:
  host::Path folder_;
  std::map<LeaseId, protocol::Share> shares_;
};

// Each load's part of the card's time over about `span`, in percent, by its own count of its work.
Result<std::vector<double>> measure_parts(std::list<Load>& loads, Duration span);

}  // namespace sublet::agent
