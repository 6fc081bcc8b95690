// A server and one node set up by hand, as an operator would, on the sandbox's own network.
#pragma once

#include "e2e/shell.hpp"
#include "protocol/fleet.hpp"

namespace sublet {

class Site {
 public:
  // The arguments are further lines for each configuration file.
  explicit Site(const std::string& agent_settings = "", const std::string& server_settings = "");
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site();

  // Joins the node, and opens an offer and two accounts.
  void open();
  void open_accounts() const;
  void install_driver(const std::string& profile = "h100") const;
  // "sublet VERB --config ...", for the node.
  std::string on_node(const std::string& verb) const;
  protocol::Node node() const {
    return admin.json<protocol::Node>("sublet admin nodes show gpu-1");
  }

  Scratch scratch;
  std::optional<Daemon> server, agent;
  User alice, bob, admin;
};

}  // namespace sublet
