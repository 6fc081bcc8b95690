// What runs on a GPU host: sublet agent and sublet doctor.
#include <algorithm>

#include "agent/agent.hpp"
#include "agent/doctor.hpp"
#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "host/process.hpp"

namespace sublet::cli {
namespace {

using agent::Finding;
using agent::Settings;
using agent::Verdict;

struct Diagnosis {
  std::vector<Finding> findings;
};
SUBLET_RECORD(Diagnosis, findings)

void print_diagnosis(const Diagnosis& diagnosis) {
  std::vector<Row> rows;
  for (const auto& [check, verdict, found, remedy] : diagnosis.findings) {
    rows.push_back({word_for(verdict), check, found});
    if (remedy) rows.push_back({"", "", *remedy});
  }
  print_rows(rows);
  std::fflush(stdout);
}

Result<> check_machine(const Given& given, const Settings& settings) {
  if (geteuid() != 0) return internal("run this as root, which can read the firewall");
  const Diagnosis diagnosis{agent::diagnose(agent::examine(settings))};
  TRY(show(given, Result<Diagnosis>(diagnosis), &print_diagnosis));
  if (std::ranges::count(diagnosis.findings, Verdict::failure, &Finding::verdict) == 0) return {};
  return fail(ErrorKind::conflict, "unfit_host",
              "this host cannot run pods until each failed check is mended");
}

Result<agent::Identity> join(const Given& given, const Settings& settings) {
  const std::string& token = given.text("--join");
  const auto invitation =
      TRY(protocol::Invitation::from_token(token == "-" ? TRY(read_input("-")) : token));
  const Result<> fit = check_machine(given, settings);
  if (!fit && !given.has("--force")) {
    return fail(ErrorKind::conflict, fit.error().code, "{}. The token has not been used",
                fit.error().detail);
  }
  agent::Identity identity = TRY(agent::join(settings, invitation));
  tell(fmt::format("Joined as {} ({}).", identity.name, identity.node));
  return identity;
}

Result<> run_agent(const Given& given) {
  const auto settings = TRY(settings_from<Settings>(given, kUsualAgentFile));
  if (given.has("--only-join") && !given.has("--join"))
    return invalid("--only-join needs --join TOKEN");
  if (geteuid() != 0) return internal("the agent must run as root, to make containers and links");
  if (given.has("--take-down"))
    return agent::take_down(TRY(agent::Layout::open(settings)), settings);
  const auto identity =
      given.has("--join") ? TRY(join(given, settings)) : TRY(agent::saved_identity(settings));
  if (!identity) return invalid("this machine has not joined yet; run `sublet agent --join TOKEN`");
  if (given.has("--only-join")) return {};

  return until_stop_signal([&](const std::stop_token& stop) -> Result<> {
    return agent::run(TRY(agent::Layout::open(settings)), settings, *identity, stop);
  });
}

}  // namespace

std::vector<Command> node_commands() {
  std::vector<Option> agent_options = settings_options(kUsualAgentFile);
  agent_options.insert(
      agent_options.end(),
      {{"--join", "TOKEN", "From `sublet admin nodes token`, or - to read it from standard input"},
       flag("--only-join", "Exit after joining, to leave the running to systemd"),
       flag("--force", "Join even if a check fails"),
       flag("--take-down",
            "Remove the agent's containers, links and mounts, and exit; disks stay")});
  return {{"agent", "Run a node's agent, as root", agent_options, &run_agent,
           "Stopping the agent leaves its pods running.\n\nExample:\n"
           "  sublet agent --join TOKEN --only-join && systemctl enable --now sublet-agent"},
          {"doctor",
           "Check that this host is fit to be a node",
           {settings_options(kUsualAgentFile).front(), json_flag()},
           [](const Given& given) -> Result<> {
             return check_machine(given, TRY(settings_from<Settings>(given, kUsualAgentFile)));
           }}};
}

}  // namespace sublet::cli
