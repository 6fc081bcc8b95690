// The machine around one of the demo's agents: its driver, its network and its first image.
//
// Unless told otherwise, the node's links, table and forwarding live in a network namespace of its
// own, and a relay carries its ports from loopback. So the machine's own network is left alone.
#pragma once

#include <thread>

#include "base/addresses.hpp"
#include "host/files.hpp"
#include "net/relay.hpp"

namespace sublet::cli {

constexpr std::string_view kDemoImage = "localhost/busybox:demo";

struct DemoNodePlan {
  std::string name;
  int number = 0;
  host::Path folder;
  Endpoint server;
  PortRange ports;
  bool simulated = true;
  bool on_host_network = false;
  bool has_neighbours = false;
  std::string more_settings;
};

class DemoNode {
 public:
  explicit DemoNode(DemoNodePlan plan) : plan_(std::move(plan)) {}

  // Safe to repeat after the demo was killed: pods that are still running are left so.
  Result<> set_up();
  // Runs `sublet gpu-check` for the class that the demo sells, unless it has passed on this driver.
  Result<> check_shares() const;
  // The agent must have ended.
  Result<> take_down();

  const DemoNodePlan& plan() const { return plan_; }
  host::Path settings_file() const { return plan_.folder / "agent.toml"; }
  bool has_joined() const { return host::exists(plan_.folder / "agent/identity.json"); }

 private:
  host::Path network_namespace() const;
  Result<> write_settings() const;
  Result<> make_network();
  host::Path switch_namespace() const;
  Result<> plug_into_switch() const;
  Result<> import_image() const;

  DemoNodePlan plan_;
  std::jthread relay_;
};

}  // namespace sublet::cli
