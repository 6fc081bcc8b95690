// A running `sublet demo`, with its two tenants and its operator.
#pragma once

#include "e2e/shell.hpp"
#include "protocol/fleet.hpp"

namespace sublet {

struct DemoAccount {
  std::string org;
  std::string key;
};
SUBLET_RECORD(DemoAccount, org, key)

struct DemoPids {
  int server = 0;
  std::vector<int> agents;
};
SUBLET_RECORD(DemoPids, server, agents)

struct DemoJson {
  std::string url;
  std::string operator_url;
  std::string operator_key;
  std::string image;
  std::vector<DemoAccount> tenants;
  DemoPids pids;
};
SUBLET_RECORD(DemoJson, url, operator_url, operator_key, image, tenants, pids)

class Demo {
 public:
  explicit Demo(const host::Arguments& options = {}, std::vector<std::string> environment = {});
  Demo(const Demo&) = delete;
  Demo& operator=(const Demo&) = delete;
  ~Demo();

  DemoJson file() const { return must(host::read_json<DemoJson>(data() / "demo.json")); }
  host::Path data() const { return scratch / "a folder, with: odd characters"; }
  void await_ready();
  // Launches the demo's image as Alice.
  protocol::Lease launch(const std::string& name, const std::string& more = "") const;
  int64_t free_gpus() const;
  // Kills "server" or "agent" as by kill -9, and waits for the demo to replace it.
  void kill(const std::string& which) const;
  // Whatever the first node still has of any pod: processes, mounts, files, links and rules.
  std::string traces_of_pods() const;
  // The path of its network namespace.
  std::string node_network(const std::string& node = "demo-1") const;
  std::string in_node_network(const std::string& command, const std::string& node = "demo-1") const;
  host::Path fault(const std::string& name) const { return data() / "demo-1/driver/faults" / name; }

  Scratch scratch;
  Daemon process;
  User alice, bob, admin;
};

}  // namespace sublet
