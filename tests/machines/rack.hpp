// A simulated BMC on loopback, whose machine only notes how it was booted.
#pragma once

#include "bmc/bmc.hpp"
#include "support/local_server.hpp"

namespace sublet {

struct Rack : sim::Machine {
  explicit Rack(std::string_view vendor) : bmc(must(sim::Quirks::of(vendor)), *this) {}

  void turn_on(const sim::Boot& boot) override {
    boots.push_back(boot);
    has_just_booted = on = true;
  }
  void turn_off() override { on = false; }
  void press_button() override { on = false; }
  bool is_on() override { return on; }

  template <class F>
  auto with(F use) {
    return bmc.with_state(use);
  }
  sim::Bmc::State state() {
    return with([](const sim::Bmc::State& now) { return now; });
  }

  std::atomic<bool> on = false, has_just_booted = false;
  std::vector<sim::Boot> boots;
  sim::Bmc bmc;
  LocalServer server{[this](const net::Request& request) { return bmc.handle(request); }};
};

}  // namespace sublet
