// What a tenant does with leases once they are ordered.
#include "cli/charts.hpp"
#include "cli/commands.hpp"
#include "cli/following.hpp"
#include "cli/ssh_access.hpp"
#include "cli/tables.hpp"
#include "cli/wishes.hpp"
#include "protocol/pod_access.hpp"
#include "protocol/templates.hpp"

namespace sublet::cli {
namespace {

using protocol::Lease;
using protocol::LeaseState;
using protocol::TimelineEntry;

struct LeaseHistory {
  Lease lease;
  std::vector<TimelineEntry> timeline;
};
SUBLET_RECORD(LeaseHistory, lease, timeline)

std::string path_of(const Lease& lease, std::string_view more = {}) {
  return path_to("/v1/leases", lease.id.text(), more);
}

Result<Lease> named_lease(Api& api, const Given& given) {
  return api.get<Lease>(path_to("/v1/leases", given.text("LEASE")));
}

Result<LeaseHistory> history_of(Api& api, const Given& given) {
  const Lease lease = TRY(named_lease(api, given));
  return LeaseHistory{lease, TRY(api.list<TimelineEntry>(path_of(lease, "/timeline"))).items};
}

void print_history(const LeaseHistory& history) {
  const Lease& lease = history.lease;
  const protocol::Resources& has = lease.resources;
  std::vector<Row> rows{
      {"Lease", fmt::format("{} ({})", lease.name, lease.id)},
      {"State", fmt::format("{}{}", name_of(lease.state),
                            lease.failure ? ": " + lease.failure->detail : "")},
      {"On a fault", std::string(name_of(lease.care.on_fault))},
      {"Image", lease.image},
      {"GPUs",
       fmt::format("{}{} × {}{}",
                   lease.members.empty() ? "" : fmt::format("{} nodes of ", lease.nodes),
                   lease.gpu_count, lease.gpu_model, lease.simulated ? " (simulated)" : "")}};
  for (const protocol::LeasedGpu& gpu : lease.gpus) rows.push_back({"", gpu.uuid});
  if (lease.topology) rows.push_back({"Where", describe(lease.topology->location)});
  if (const auto& host = lease.third_party)
    rows.push_back(
        {"Host",
         fmt::format("{}, a third party that can read what runs there; it gives {} of notice",
                     host->name, format_duration(host->notice))});
  if (lease.relisting)
    rows.push_back({"Relisted", fmt::format("at {} {} a GPU-hour",
                                            lease.relisting->price_per_gpu_hour, lease.currency)});
  if (lease.queue)
    rows.push_back({"Queue", fmt::format("number {}, until {} UTC", lease.queue->position,
                                         clock_time(lease.queue->until))});
  if (lease.booking)
    rows.push_back(
        {"Starts", clock_time(lease.booking->starts_at) + " UTC" +
                       (lease.booking->risk ? "; at risk, because " + *lease.booking->risk : "")});
  if (lease.term == protocol::Term::interruptible) rows.push_back({"Term", "interruptible"});
  if (lease.interruption) rows.push_back({"Notice", lease.interruption->detail});
  rows.push_back({"Isolation", std::string(name_of(lease.isolation))});
  if (lease.share) {
    rows.back().back() +=
        fmt::format(", with {} of GPU memory{}", describe_size(lease.share->memory_bytes),
                    lease.share->lends_idle_time ? "; it may borrow idle time" : "");
  }
  if (lease.node)
    rows.push_back(
        {"With",
         fmt::format("{} CPU{}, {} of RAM, {} of disk", static_cast<double>(has.cpu_millis) / 1000,
                     has.cpu_millis == 1000 ? "" : "s", describe_size(has.memory_bytes),
                     describe_size(has.disk_bytes))});
  rows.push_back(
      {"Billed", fmt::format("{} at {} {} a GPU-hour, by the {}", elapsed(lease.billed_seconds),
                             lease.price_per_gpu_hour, lease.currency, name_of(lease.billed_by))});
  if (const auto& rental = lease.rental) {
    rows.push_back({"Term", !rental->ends_at ? "starts at hand-over"
                                             : fmt::format("{} {} UTC",
                                                           rental->ended        ? "ended"
                                                           : rental->auto_renew ? "renews"
                                                                                : "ends",
                                                           clock_time(*rental->ends_at))});
  }
  if (lease.kept_until) rows.push_back({"Kept until", clock_time(*lease.kept_until) + " UTC"});
  std::ranges::move(fitting_rows(lease), std::back_inserter(rows));
  if (lease.ssh) rows.push_back({"SSH", ssh_command(lease)});
  for (const protocol::PublishedPort& port : lease.ports) {
    rows.push_back({fmt::format("Port {}", port.port), Endpoint{port.host, port.host_port}.text()});
  }
  print_rows(rows);
  print_line("");
  rows = {{"TIME (UTC)", "STATE", "WHAT HAPPENED"}};
  for (const TimelineEntry& entry : history.timeline) {
    rows.push_back({clock_time(entry.at), std::string(name_of(entry.state)), entry.message});
  }
  print_rows(rows);
}

Result<> chart(Api& api, const Given& given) {
  const Duration span = TRY(given.get<Duration>("--span")).value_or(1h);
  const Lease lease = TRY(named_lease(api, given));
  return show(given,
              api.get<protocol::LeaseUse>(path_of(lease, "/gpu-use?span=" + format_duration(span))),
              [&](const protocol::LeaseUse& use) { print_use(lease, use); });
}

Result<> ssh(Api& api, const Given& given) {
  const Lease lease = TRY(named_lease(api, given));
  if (lease.ssh) return exec_ssh(lease, given.rest);
  return fail(ErrorKind::conflict, "wrong_state", "{} is {}{}", lease.name, name_of(lease.state),
              lease.state == LeaseState::stopped ? "; run `sublet start` first"
                                                 : ", so it cannot be logged in to");
}

Result<> link(Api& api, const Given& given) {
  const protocol::NewPortLink request{*TRY(given.get<int>("PORT"))};
  return show(
      given,
      api.send<protocol::PortLink>("POST", path_to("/v1/leases", given.text("LEASE"), "/links"),
                                   request),
      [](const protocol::PortLink& made) {
        tell(fmt::format("It works once, within a minute. Programs can call {} with an API key.",
                         made.origin));
        print_line(made.url);
      });
}

Result<> logs(Api& api, const Given& given) {
  const bool following = given.has("--follow");
  const std::string path = path_of(TRY(named_lease(api, given)), "/logs");
  if (following) api = TRY(connect(Role::tenant, 60));
  for (int64_t offset = 0;;) {
    const auto piece = TRY(
        api.get<protocol::LogPiece>(fmt::format("{}?offset={}&wait={}", path, offset, following)));
    if (piece.offset > offset)
      tell(fmt::format("[{} of older output was dropped]", describe_size(piece.offset - offset)));
    fmt::print("{}", piece.text);
    std::fflush(stdout);
    offset = piece.next_offset;
    if (piece.complete || (piece.text.empty() && !following)) return {};
  }
}

// Asks for a change, and waits for the node to confirm it unless told not to.
Result<> end_run(Api& api, const Given& given, std::string_view method, std::string_view action,
                 const std::function<bool(const Lease&)>& is_done) {
  const LeaseHistory before = TRY(history_of(api, given));
  Result<Lease> lease = json::parse<Lease>(TRY(api.fetch(method, path_of(before.lease, action))));
  if (!given.has("--no-wait")) {
    if (before.lease.failure && before.lease.state == LeaseState::impaired) {
      tell(
          "Billing has stopped. The node is in trouble, so its answer may be slow; you need not "
          "wait.");
    }
    lease = follow(TRY(lease), std::ssize(before.timeline), is_done);
  }
  if (lease && lease->state >= LeaseState::releasing) forget_key(lease->id);
  return show(given, lease, [](const Lease& now) {
    if (now.failure && now.failure->code == "cancelled")
      return print_line(fmt::format("{} was cancelled before it started.", now.name));
    print_line(fmt::format("{} {} {}. It has been billed for {}.", now.name,
                           is_final(now.state) ? "has" : "is", name_of(now.state),
                           elapsed(now.billed_seconds)));
  });
}

Result<> stop(Api& api, const Given& given) {
  return end_run(api, given, "POST", "/stop", [](const Lease& lease) {
    return lease.gpus.empty() || (lease.rental && !lease.rental->ended) ||
           lease.state != LeaseState::stopped;
  });
}

Result<> terminate(Api& api, const Given& given) {
  return end_run(api, given, "DELETE", given.has("--end-term") ? "?end_term=true" : "",
                 [](const Lease& lease) { return is_final(lease.state); });
}

Result<> start(Api& api, const Given& given) {
  const LeaseHistory before = TRY(history_of(api, given));
  return await_start(
      given,
      TRY(api.send<Lease>("POST", path_of(before.lease, "/start"),
                          protocol::LeaseStart{TRY(given.get<protocol::OnExit>("--on-exit")),
                                               given.has("--for-export")})),
      std::ssize(before.timeline));
}

void print_term(const Lease& lease) {
  const protocol::Rental& rental = *lease.rental;
  print_line(fmt::format("{} is {}. Its term {}, and {} {} of credit is held for it.", lease.name,
                         name_of(lease.state),
                         !rental.ends_at ? "starts when it is ready"
                                         : fmt::format("{} at {} UTC",
                                                       rental.ended        ? "ended"
                                                       : rental.auto_renew ? "renews"
                                                                           : "ends",
                                                       clock_time(*rental.ends_at)),
                         rental.held.rounded(4), lease.currency));
}

}  // namespace

std::vector<Command> lease_commands() {
  const Option lease = argument("LEASE", "Its name or id");
  const std::vector<Option> change{lease, flag("--no-wait", "Do not wait for the node"),
                                   json_flag()};
  const auto tenant = [](auto body) { return as(Role::tenant, body); };
  return {
      {"offers", "List what is for sale", {json_flag()}, tenant([](Api& api, const Given& given) {
         return show_offers(api, given, "/v1/offers");
       })},
      {"templates",
       "List the templates that pods can start from",
       {json_flag()},
       tenant([](Api& api, const Given& given) {
         return show_list(given, api.list<protocol::Template>("/v1/templates"),
                          {"TEMPLATE", "NAME", "IMAGE"}, "There are no templates.",
                          [](const protocol::Template& each) -> Row {
                            return {each.id, each.name, each.image};
                          });
       })},
      {"ls",
       "List your leases",
       {flag("-a,--all", "Include those that have ended"), json_flag()},
       tenant([](Api& api, const Given& given) { return show_leases(api, given, Role::tenant); })},
      {"show",
       "Show a lease and its timeline",
       {lease, json_flag()},
       tenant([](Api& api, const Given& given) {
         return show(given, history_of(api, given), &print_history);
       })},
      {"chart",
       "Chart a lease's use of its GPUs, or of its share",
       {lease, {"--span", "SPAN", "How far back, such as 5m (1h)"}, json_flag()},
       tenant(&chart)},
      {"ssh",
       "Log in to a pod, or run a command in it",
       {lease},
       tenant(&ssh),
       "All that follows the lease goes to ssh.\n\nExamples:\n  sublet ssh train nvidia-smi -L\n"
       "  sublet ssh train -L 8888:localhost:8888",
       Command::Rest::after_argument},
      {"link",
       "Print a link that signs a browser in to a pod's HTTP port",
       {lease, argument("PORT", "The port in the pod"), json_flag()},
       tenant(&link)},
      {"logs",
       "Print a pod's output, or a VM's or a server's serial console",
       {lease, flag("-f,--follow", "Go on until the pod stops")},
       tenant(&logs)},
      {"stop", "Stop billing and give up the GPUs, but keep the disk", change, tenant(&stop),
       "The disk is kept for a time that the operator sets. Starting again needs free GPUs on "
       "the\nsame node, and runs the command again. Inside a fixed term the GPUs are kept, and "
       "billed."},
      {"start",
       "Start a stopped pod",
       {lease,
        {"--on-exit", "ACTION", "Change what the end of its command does: keep, stop or terminate"},
        flag("--for-export", "For a few hours with no GPU and no command, free, to copy data out"),
        change[1],
        json_flag()},
       tenant(&start)},
      {"rm",
       "Terminate a lease and wipe its disk",
       {lease, flag("--end-term", "Accept the fee for ending a fixed term early"), change[1],
        json_flag()},
       tenant(&terminate)}};
}

Command extend_command(Role side) {
  return {"extend",
          "Buy another term at today's price; one that has ended starts again",
          {argument("LEASE", side == Role::tenant ? "Its name or id" : "Its id"),
           {"--term", "TERM", "3d, 7d, 30d or monthly (the same again)"},
           json_flag()},
          as(side, [side](Api& api, const Given& given) -> Result<> {
            protocol::Extension extension;
            if (given.has("--term"))
              extension.term = TRY(about("--term", protocol::parse_term(given.text("--term"))));
            return show(given,
                        api.send<Lease>(
                            "POST", path_to(v1(side, "/leases"), given.text("LEASE"), "/extend"),
                            extension),
                        &print_term);
          })};
}

Command renew_command(Role side) {
  return {"auto-renew",
          "Set whether a fixed term renews by itself",
          {argument("LEASE", side == Role::tenant ? "Its name or id" : "Its id"),
           argument("ON", "true or false"), json_flag()},
          as(side, [side](Api& api, const Given& given) -> Result<> {
            const protocol::Renewal renewal{*TRY(given.get<bool>("ON"))};
            return show(
                given,
                api.send<Lease>(
                    "PUT", path_to(v1(side, "/leases"), given.text("LEASE"), "/renewal"), renewal),
                &print_term);
          })};
}

}  // namespace sublet::cli
