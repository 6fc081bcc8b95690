// One cluster's etcd, API server, scheduler and controller manager, as children of the server.
//
// A tenant can make an API server call any address. So they run under bubblewrap, with no network
// but their own loopback and no files but their own. The listening socket is handed in, and the one
// way out leads to the cluster's workers.
#pragma once

#include "connectors/clusters/credentials.hpp"
#include "connectors/kubernetes/api.hpp"
#include "host/process.hpp"
#include "net/relay.hpp"

namespace sublet::connectors::kube {

class ControlPlane {
 public:
  struct Plan {
    host::Path folder;
    Endpoint listen;
    std::string public_host;
    ClusterKeys keys;
  };

  static Result<ControlPlane> open(Plan plan);

  // Ends what runs, and starts those programs. They end with the calling thread.
  Result<> start(const host::Path& programs);
  void stop();
  bool is_running() { return child_ && !child_->wait(0ms); }
  // For the operator's eyes.
  std::string last_words() const;

  Api& api() { return api_; }
  Endpoint address() const;
  host::Path egress_socket() const { return plan_.folder / "settings/egress.sock"; }

  bool has_data() const { return host::exists(plan_.folder / "state/etcd/member"); }
  // Returns its size.
  Result<int64_t> back_up(const host::Path& programs, const host::Path& file,
                          const std::stop_token& stop);
  // Stops it first. If the backup does not open, nothing else has changed.
  Result<> restore(const host::Path& programs, const host::Path& file, const std::stop_token& stop);

 private:
  ControlPlane(Plan plan, net::Relay listener, Api api)
      : plan_(std::move(plan)), listener_(std::move(listener)), api_(std::move(api)) {}

  Result<> write_settings() const;
  host::Command confined(const host::Path& programs, const host::Arguments& arguments) const;
  Result<> run_etcd_tool(const host::Path& programs, const host::Arguments& arguments,
                         const std::stop_token& stop) const;

  Plan plan_;
  net::Relay listener_;
  Api api_;
  std::optional<host::Child> child_;
};

// What runs inside: `sublet cluster-plane`, whose standard output is the listening socket.
Result<> run_control_plane(const std::stop_token& stop);

}  // namespace sublet::connectors::kube
