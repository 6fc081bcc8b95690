// Each gateway sees only its own requests, so the others tell the lead's of theirs.
#pragma once

#include "control/inference/steward.hpp"

namespace sublet::gateway {

constexpr std::string_view kLoadTopic = "load ";

// One for each model that has any.
std::vector<std::string> topics_of(const std::string& gateway,
                                   const control::inference::Loads& loads);

class HeardLoads {
 public:
  void hear(std::string_view topic, Duration now);
  // Adds those that are recent.
  void add_to(control::inference::Loads& loads, Duration now);

 private:
  struct Heard {
    Duration at;
    control::inference::Load load;
  };

  std::map<std::pair<ModelId, std::string>, Heard> heard_;
};

}  // namespace sublet::gateway
