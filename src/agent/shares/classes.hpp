// Which isolation classes a node may sell: those that its cards support and whose check has passed
// on this driver and model. The results are files in the agent's data folder.
#pragma once

#include "agent/gpus/survey.hpp"

namespace sublet::agent {

struct CheckResult {
  std::string driver_version;
  std::string gpu_model;
  Time at;
  std::optional<std::string> failure;
};
SUBLET_RECORD(CheckResult, driver_version, gpu_model, at, failure)

constexpr std::array kClasses{protocol::Isolation::dedicated, protocol::Isolation::mig,
                              protocol::Isolation::enforced, protocol::Isolation::cooperative,
                              protocol::Isolation::team};

class Classes {
 public:
  Classes(const host::Path& data, host::Path driver_root)
      : folder_(data / "checks"), driver_root_(std::move(driver_root)) {}

  protocol::ClassStatus status_of(const Survey& survey, const Card& card,
                                  protocol::Isolation isolation) const;
  // Fills in each card's classes, and returns the node's best state for each class.
  std::vector<protocol::ClassStatus> apply_to(Survey& survey) const;
  Result<> record(const Survey& survey, const Card& card, protocol::Isolation isolation,
                  std::optional<std::string> failure) const;

  // While the descriptor is open, the agent keeps the GPU off sale.
  Result<host::Descriptor> borrow(const std::string& gpu) const;
  bool is_borrowed(const std::string& gpu) const;

 private:
  std::vector<CheckResult> results_of(protocol::Isolation isolation) const;

  host::Path folder_, driver_root_;
};

}  // namespace sublet::agent
