#include "control/market/remote_leases.hpp"

namespace sublet::control::market {
namespace {

using protocol::Goal;
using protocol::LeaseState;
using protocol::Phase;

// The environment goes as secrets, which the source stores sealed.
protocol::LeaseOrder remote_order(const std::string& offer, const leases::Lease& lease,
                                  const protocol::PodOrder& pod) {
  return {.offer = offer,
          .gpus = lease.eighths,
          .image = pod.image,
          .ssh_public_key = pod.authorized_keys.empty()
                                ? std::nullopt
                                : std::optional(text::join(pod.authorized_keys, "\n")),
          .name = remote_name(lease.id),
          .entrypoint = pod.entrypoint,
          .command = pod.command,
          .secrets = pod.env,
          .ports = lease.pod.ports,
          .registry_login = pod.registry_login,
          .without_ssh_key = true,
          .term = protocol::Term::interruptible,
          .without_saved_keys = true,
          .bid = lease.terms.supply->cost};
}

// The reason may be of our account there, so it is for the log and not for the customer.
Result<> take_reply(Dealing& dealing, Result<protocol::Lease> reply) {
  if (!reply && (reply.error().kind != ErrorKind::conflict || reply.error().code == "name_taken"))
    TRY(reply);
  dealing.was_refused = !log::succeeded(reply, "have a source act on " + dealing.lease.id.text());
  if (reply) dealing.remote = *std::move(reply);
  return {};
}

void add_access(protocol::Observed& seen, const protocol::Lease& remote) {
  if (!remote.ssh || !check_host(remote.ssh->host)) return;
  if (text::is_word(remote.ssh->host_key, " -+/=")) seen.host_key = remote.ssh->host_key;
  seen.remote_host = remote.ssh->host;
  seen.remote_ports = {{protocol::kSshPort, remote.ssh->port}};
  for (const protocol::PublishedPort& port : remote.ports)
    seen.remote_ports.push_back({port.port, port.host_port});
}

}  // namespace

Result<> deal(protocol::ApiClient& client, const std::string& offer, Dealing& dealing,
              const std::stop_token& stop) {
  const std::string path = "/v1/leases/" + remote_name(dealing.lease.id);
  std::optional<protocol::Lease>& remote = dealing.remote;
  if (!remote) {
    auto found = client.get<protocol::Lease>(path, stop);
    if (found || found.error().code != "not_found") remote = TRY(std::move(found));
  }
  const Goal goal = dealing.order ? dealing.order->goal : Goal::wiped;
  if (!remote) {
    if (goal != Goal::running || dealing.trade) return {};
    return take_reply(dealing, client.send<protocol::Lease>(
                                   "POST", "/v1/leases",
                                   remote_order(offer, dealing.lease, *dealing.order->pod), stop));
  }
  if (goal == Goal::wiped && remote->state < LeaseState::releasing)
    return take_reply(dealing, client.remove<protocol::Lease>(path));
  if (goal == Goal::stopped && is_delivered(remote->state))
    return take_reply(
        dealing, client.send<protocol::Lease>("POST", path + "/stop", protocol::Nothing(), stop));
  if (goal == Goal::running && remote->state == LeaseState::stopped && dealing.trade &&
      dealing.trade->run < dealing.order->run)
    return take_reply(dealing,
                      client.send<protocol::Lease>(
                          "POST", path + "/start",
                          protocol::LeaseStart{.for_export = dealing.order->gpus.empty()}, stop));
  if (goal != Goal::wiped && dealing.trade && remote->state >= LeaseState::active)
    dealing.output = TRY(client.get<protocol::LogPiece>(
        fmt::format("{}/logs?offset={}", path, dealing.trade->output_offset), stop));
  return {};
}

protocol::Observed observed_of(const Dealing& dealing) {
  const auto& [order, remote] = std::tie(*dealing.order, dealing.remote);
  protocol::Observed seen{order.lease, order.run, Phase::starting};
  const LeaseState state = remote ? remote->state : LeaseState::failed;
  if (order.goal == Goal::wiped && is_final(state)) {
    seen.phase = Phase::wiped;
    seen.erasures = {
        {"Its disk",
         "By the operator that hosted it, which ends a lease only after its own wipe."}};
  }
  if (order.goal == Goal::stopped && state >= LeaseState::stopped) seen.phase = Phase::stopped;
  if (order.goal != Goal::running) return seen;
  if (state >= LeaseState::stopped) {
    seen.phase = is_delivered(dealing.lease.state) ? Phase::impaired : Phase::failed;
    seen.failure = {"source_refused", "the operator that hosts it has no room for it now"};
  } else if (is_delivered(state)) {
    seen.phase = state == LeaseState::active ? Phase::ready : Phase::impaired;
    seen.exit_status = remote->exit_status;
    add_access(seen, *remote);
  } else {
    seen.progress =
        remote->progress.transform([](const std::string& words) { return text::printable(words); });
  }
  if (remote && remote->failure && state != LeaseState::stopped && seen.phase >= Phase::impaired)
    seen.failure = {text::printable(remote->failure->code, 64),
                    text::printable(remote->failure->detail, 500)};
  return seen;
}

}  // namespace sublet::control::market
