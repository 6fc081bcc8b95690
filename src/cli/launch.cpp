// sublet launch
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/following.hpp"
#include "cli/money_commands.hpp"
#include "cli/printing.hpp"
#include "cli/ssh_access.hpp"
#include "cli/wishes.hpp"

namespace sublet::cli {
namespace {

using protocol::LeaseOrder;

Result<std::optional<protocol::RegistryLogin>> registry_login(const Given& given) {
  if (!given.has("--registry-user")) return std::nullopt;
  std::string password = from_environment("SUBLET_REGISTRY_PASSWORD").value_or("");
  if (given.has("--registry-password-file")) {
    password = text::trim(TRY(read_input(given.text("--registry-password-file"))));
  }
  if (password.empty())
    return invalid("--registry-user needs --registry-password-file or SUBLET_REGISTRY_PASSWORD");
  return protocol::RegistryLogin{given.text("--registry-user"), password};
}

Result<LeaseOrder> order_from(const Given& given) {
  const protocol::Wish wish = TRY(wish_from(given));
  LeaseOrder order{.offer = TRY(given.get("--offer")),
                   .gpus = wish.gpus,
                   .image = TRY(given.get("--image")),
                   .nodes = wish.nodes,
                   .name = TRY(given.get("--name")),
                   .project = TRY(given.get("--project")),
                   .command = given.rest,
                   .env = TRY(variables_from(given, "--env")),
                   .secrets = TRY(variables_from(given, "--secret")),
                   .registry_login = TRY(registry_login(given)),
                   .min_cuda = wish.min_cuda,
                   .on_exit = TRY(given.get<protocol::OnExit>("--on-exit")),
                   .template_ = TRY(given.get("--template")),
                   .http_ports = TRY(given.each<int>("--http-port")),
                   .term = wish.term,
                   .auto_renew = wish.auto_renew,
                   .starts_at = wish.starts_at,
                   .ends_at = wish.ends_at,
                   .region = wish.region,
                   .within = wish.within,
                   .wait = TRY(given.get<Duration>("--wait")),
                   .on_fault = TRY(given.get<protocol::OnFault>("--on-fault")),
                   .network = TRY(given.get("--network")),
                   .network_address = TRY(given.get<IpRange>("--address")),
                   .security_groups = given.all("--group"),
                   .public_address = given.has("--public-address"),
                   .user_data = TRY(user_data_from(given)),
                   .hostname = TRY(given.get("--hostname")),
                   .labels = TRY(variables_from(given, "--label")),
                   .bid = wish.bid};
  const bool has_needs = std::ranges::any_of(
      needs_options(), [&](const Option& each) { return given.has(each.key()); });
  if (has_needs && order.offer)
    return invalid("--offer: give it, or needs such as --model for the best match, and not both");
  if (has_needs) order.needs = TRY(needs_from(given));
  for (const std::string& volume : given.all("--volume"))
    order.volumes.push_back(TRY(about("--volume", mount_from(volume))));
  if (!order.image && !order.template_) return invalid("give --image or --template");
  if (given.has("--entrypoint")) order.entrypoint = {{given.text("--entrypoint")}};
  for (const std::string& port : given.all("--port")) {
    order.ports.push_back(
        static_cast<int>(TRY(about("--port", shapes::parse_integer(port, 1, 65535)))));
  }
  return order;
}

std::string what_was_ordered(const protocol::Lease& lease) {
  if (lease.rental && lease.rental->ends_at) {
    const auto free_until = lease.booking ? lease.booking->free_to_cancel_until : std::nullopt;
    return fmt::format(
        "Reserved {} ({}) from {} to {} UTC. {} {} of credit is held for that.{}", lease.name,
        lease.id, clock_time(lease.rental->periods.back().from), clock_time(*lease.rental->ends_at),
        lease.rental->held.rounded(4), lease.currency,
        free_until ? fmt::format(" It is free to cancel until {} UTC.", clock_time(*free_until))
                   : "");
  }
  if (!lease.rental) {
    return fmt::format(
        "Ordered {0} ({1}), which costs {2} {3} an hour once it is ready. `sublet rm {0}` ends it.",
        lease.name, lease.id, lease.price_per_hour.rounded(4), lease.currency);
  }
  return fmt::format(
      "Ordered {} ({}) for {} from when it is ready. {} {} of credit is held for that.", lease.name,
      lease.id, describe(lease.rental->periods.back().term), lease.rental->held.rounded(4),
      lease.currency);
}

// The staff's own SSH key has no place in a customer's pod.
Result<> launch_for(Api& api, const Given& given) {
  LeaseOrder order = TRY(order_from(given));
  if (!order.offer && !order.needs)
    return invalid("choose an offer with --offer; `sublet admin offers ls` lists them");
  if (given.has("--ssh-key")) order.ssh_public_key = TRY(read_public_keys(given.text("--ssh-key")));
  order.without_ssh_key = true;
  return show(
      given,
      api.send<protocol::Lease>("POST", account_path(Role::operator_, given, "/leases"), order),
      [](const protocol::Lease& lease) { print_line(what_was_ordered(lease)); });
}

Result<> launch(Api& api, const Given& given) {
  LeaseOrder order = TRY(order_from(given));
  const auto key_file = TRY(choose_key_file(api, TRY(given.get("--ssh-key"))));
  if (key_file) order.ssh_public_key = TRY(read_public_keys(*key_file));
  if (!order.offer && !order.needs) order.offer = TRY(only_offer(api, order.gpus));
  const auto lease = TRY(api.send<protocol::Lease>("POST", "/v1/leases", order));
  if (key_file) remember_key(lease.id, *key_file);
  tell(what_was_ordered(lease));
  if (lease.third_party)
    tell(
        fmt::format("Its host belongs to {}, a third party that can read what runs there. "
                    "--operator-only avoids such hosts.",
                    lease.third_party->name));
  if (!lease.booking || (!order.starts_at && order.term != protocol::Term::reserved))
    return await_start(given, lease, 0);
  return show(given, Result<protocol::Lease>(lease),
              [](const protocol::Lease& reserved) { print_line(reserved.id.text()); });
}

}  // namespace

Result<protocol::Environment> variables_from(const Given& given, const std::string& option) {
  protocol::Environment all;
  for (const std::string& entry : given.all(option)) {
    const size_t equals = entry.find('=');
    const char* inherited = std::getenv(entry.c_str());
    if (equals == std::string::npos && inherited == nullptr) {
      return invalid("{}: give NAME=VALUE, or the NAME of a variable that is set here", option);
    }
    all[entry.substr(0, equals)] =
        equals == std::string::npos ? inherited : entry.substr(equals + 1);
  }
  return all;
}

Command launch_command() {
  constexpr Option::Kind kRepeated = Option::Kind::repeated;
  Command command{
      "launch",
      "Rent a pod, a VM or a server, and wait until you can log in",
      {{"--image", "IMAGE", "For a pod, any OCI image; otherwise one from `sublet images ls`"},
       {"--template", "ID", "From `sublet templates`, in place of an image"},
       {"--wait", "SPAN", "If there is no room, queue for up to this long, such as 2h"},
       {"--name", "NAME", "A name to use in place of the lease's id"},
       {"--ssh-key", "FILE", "A public key (your usual one in ~/.ssh)"},
       {"-e,--env", "NAME[=VALUE]", "An environment variable", kRepeated},
       {"--secret", "NAME[=VALUE]", "The same, but stored encrypted and never shown", kRepeated},
       {"-p,--port", "PORT", "A TCP port to publish to anyone", kRepeated},
       {"--http-port", "PORT", "A port to list with a link that needs a sign-in", kRepeated},
       {"--entrypoint", "PROGRAM", "Replaces the image's entrypoint"},
       {"--on-fault", "CHOICE",
        "When its hardware fails: wait (the default), or replace, which may lose the disk"},
       {"--on-exit", "ACTION", "When the command ends: keep (the default), stop or terminate"},
       {"-v,--volume", "NAME[:PATH][:ro]", "A volume, at /workspace unless given", kRepeated},
       {"--network", "NAME", "A private network to be on"},
       {"--address", "ADDRESS", "Its address there (a free one)"},
       {"--group", "NAME", "A security group: what may come in on that and a public address",
        kRepeated},
       flag("--public-address", "Give it a public address of its own"),
       {"--user-data", "FILE", "For a VM's or a server's cloud-init"},
       {"--hostname", "NAME", "A VM's or a server's (its name)"},
       {"--label", "KEY=VALUE", "For your own use", kRepeated},
       {"--project", "NAME", "The project to count it under (default)"},
       {"--registry-user", "USER", "For a private image"},
       {"--registry-password-file", "FILE", "Its password; or set SUBLET_REGISTRY_PASSWORD"},
       flag("--no-wait", "Print the lease's id and return at once"),
       json_flag()},
      as(Role::tenant, &launch),
      "Words after -- replace the image's command. With any option from --model "
      "to\n--operator-only, it takes the best listing that meets them all.\n\nExamples:\n"
      "  sublet launch --image pytorch/pytorch --gpus 2 --name train\n"
      "  sublet launch --offer h100-vm --image ubuntu-24-04 --gpus 8 --user-data setup.yaml\n"
      "  sublet launch --image pytorch/pytorch --model 4090 --min-reliability 95 --bid 0.25\n"
      "  sublet launch --template jupyter --gpus 1/8\n"
      "  sublet launch --image ghcr.io/team/job --gpus 8 --nodes 4 --wait 6h -- torchrun train.py\n"
      "  sublet launch --image ghcr.io/team/job --gpus 8 --start 2030-01-07 --for 36h\n"
      "  sublet launch --image ghcr.io/team/job --secret HF_TOKEN --on-exit terminate -- "
      "python run.py",
      Command::Rest::after_dashes};
  for (const std::vector<Option>& more : {needs_options(), wish_options()})
    command.options.insert(command.options.begin() + 2, more.begin(), more.end());
  return command;
}

Command launch_for_command() {
  Command command = launch_command();
  std::erase_if(command.options, [](const Option& option) { return option.names == "--no-wait"; });
  std::ranges::find(command.options, "--ssh-key", &Option::names)->help =
      "A public key of the customer's (its saved ones)";
  command.options.insert(command.options.begin(), org_argument());
  command.summary = "Order a pod for a customer, at its expense";
  command.run = as(Role::operator_, &launch_for);
  command.notes = "Words after -- replace the image's command.";
  return command;
}

}  // namespace sublet::cli
