// The commands that Sublet itself runs for a managed cluster: beside its API server, and on a
// worker.
#include "agent/kubernetes/worker.hpp"
#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "connectors/clusters/control_plane.hpp"

namespace sublet::cli {

std::vector<Command> cluster_host_commands() {
  namespace kubernetes = agent::kubernetes;
  return {
      {.name = "cluster-plane",
       .run = [](const Given&) { return until_stop_signal(&connectors::kube::run_control_plane); }},
      group(
          "cluster-worker", "",
          {{.name = "link",
            .options = {argument("PORT", "Where the API server is")},
            .run = [](const Given& given) -> Result<> {
              fmt::print("{}\n", TRY(kubernetes::link_worker(*TRY(given.get<int>("PORT")))));
              return {};
            }},
           {.name = "put",
            .options = {argument("NAME", "The program's")},
            .run = [](const Given& given) { return kubernetes::put_program(given.text("NAME")); }},
           {.name = "join",
            .run = [](const Given&) -> Result<> {
              return kubernetes::join_cluster(
                  TRY(json::parse<protocol::worker::Order>(TRY(read_input("-")))));
            }},
           {.name = "run",
            .run = [](const Given&) { return until_stop_signal(&kubernetes::run_worker); }}})};
}

}  // namespace sublet::cli
