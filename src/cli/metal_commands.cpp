// sublet admin metal
#include "cli/metal_commands.hpp"

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/ssh_access.hpp"

namespace sublet::cli {
namespace {

using protocol::MetalBaseline;
using protocol::MetalNode;
using protocol::MetalSettings;

constexpr std::string_view kMetal = "/operator/v1/metal",
                           kMetalBaselines = "/operator/v1/metal-baselines";

std::string metal_path(const Given& given, std::string_view more = {}) {
  return path_to(kMetal, given.text("NODE"), more);
}

std::string remark_on(const MetalNode& node) {
  return node.trouble ? "needs a person: " + *node.trouble
                      : node.progress.value_or(node.lease ? node.lease->text() : "");
}

void print_metal(const MetalNode& node) {
  const MetalSettings& settings = node.settings;
  std::vector<Row> rows{{"Node", fmt::format("{} ({})", node.name, node.id)},
                        {"Sold as", std::string(name_of(node.use))},
                        {"Stage", fmt::format("{} since {} UTC  {}", name_of(node.stage),
                                              clock_time(node.since), remark_on(node))},
                        {"BMC", settings.bmc},
                        {"Network", fmt::format("{} on port {} of {}", settings.address,
                                                settings.port, settings.switch_)}};
  for (Row& row : node.inventory ? rows_of(*node.inventory) : std::vector<Row>()) {
    if (row[0] != "Power" && row[0] != "Health") rows.push_back(std::move(row));
  }
  print_rows(rows);
  rows = {{"", ""}, {"TIME (UTC)", "WHAT HAPPENED"}};
  for (const protocol::MetalEntry& entry : node.log)
    rows.push_back({clock_time(entry.at), entry.message});
  if (!node.log.empty()) print_rows(rows);
}

void print_asked(const MetalNode& node) {
  print_line(fmt::format("It is asked for. `sublet admin metal show {}` follows it.", node.name));
}

// Those that are given replace those in `settings`.
Result<MetalSettings> metal_settings_from(const Given& given, MetalSettings settings) {
  for (const auto& [option, field] : {std::pair("--bmc", &settings.bmc),
                                      {"--user", &settings.bmc_user},
                                      {"--serial", &settings.serial},
                                      {"--mac", &settings.mac},
                                      {"--address", &settings.address},
                                      {"--switch", &settings.switch_},
                                      {"--port", &settings.port}})
    *field = TRY(given.get(option)).value_or(*field);
  for (const auto& [option, field] : {std::pair("--pin", &settings.bmc_pin),
                                      {"--boot-drive", &settings.boot_drive},
                                      {"--private-mac", &settings.private_mac},
                                      {"--private-port", &settings.private_port}}) {
    if (given.has(option)) *field = given.text(option);
  }
  if (given.has("--boot")) settings.boot = TRY(given.get<protocol::BootMethod>("--boot"));
  settings.gateway = TRY(given.get<IpRange>("--gateway")).value_or(settings.gateway);
  settings.bmc_unverified |= given.has("--insecure");
  return settings;
}

Result<> enrol_metal(Api& api, const Given& given) {
  if (!given.has("--erase"))
    return invalid("this erases every drive of the server; say so with --erase");
  const protocol::MetalEnrolment request{given.text("NODE"), TRY(metal_settings_from(given, {})),
                                         TRY(bmc_password_from(given)), true,
                                         TRY(given.get("--region"))};
  return show(given, api.send<MetalNode>("POST", std::string(kMetal), request), &print_asked);
}

Result<> retry_metal(Api& api, const Given& given) {
  protocol::MetalRetry request{.settings = TRY(metal_settings_from(
                                   given, TRY(api.get<MetalNode>(metal_path(given))).settings)),
                               .accept_hardware = given.has("--accept-hardware")};
  if (given.has("--password-file")) request.bmc_password = TRY(bmc_password_from(given));
  return show(given, api.send<MetalNode>("POST", metal_path(given, "/retry"), request),
              &print_asked);
}

Result<> use_metal(Api& api, const Given& given) {
  protocol::MetalUseChange change{*TRY(given.get<protocol::MetalUse>("USE")),
                                  TRY(given.get("--image")), TRY(user_data_from(given))};
  if (given.has("--ssh-key"))
    change.ssh_public_key = TRY(read_public_keys(given.text("--ssh-key")));
  return show(given, api.send<MetalNode>("PUT", metal_path(given, "/use"), change), &print_asked);
}

Row metal_baseline_row(const MetalBaseline& baseline) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : baseline.bios)
    settings.push_back(fmt::format("{}={}", name, value));
  return {baseline.model, text::count_of(std::ssize(baseline.firmware), "version"),
          text::join(settings, " ")};
}

Result<> set_metal_baseline(Api& api, const Given& given) {
  const auto reading = TRY(api.get<MetalNode>(metal_path(given))).inventory;
  if (!reading) return fail(ErrorKind::conflict, "wrong_state", "its BMC has not been read yet");
  MetalBaseline baseline{reading->model,
                         given.has("--clear") ? protocol::NamedValues() : reading->firmware};
  for (const std::string& entry : given.all("--bios")) {
    const size_t equals = entry.find('=');
    const auto has = reading->bios.find(entry.substr(0, equals));
    if (has == reading->bios.end())
      return invalid("--bios: it has no setting {}", entry.substr(0, equals));
    const std::string value = entry.substr(equals + 1);
    baseline.bios[has->first] = equals == std::string::npos    ? has->second
                                : has->second.starts_with('"') ? json::quote(value)
                                                               : value;
  }
  return show(given, api.send<MetalBaseline>("PUT", std::string(kMetalBaselines), baseline),
              [](const MetalBaseline& set) {
                print_rows({{"MODEL", "FIRMWARE", "BIOS"}, metal_baseline_row(set)});
              });
}

std::vector<Option> metal_options(Option::Kind needed) {
  std::vector<Option> options{
      argument("NODE", "Its name"),
      {"--bmc", "URL", "Such as https://10.0.9.21", needed},
      {"--serial", "TEXT", "As `sublet bmc inspect` shows it; no other machine is erased", needed},
      {"--mac", "MAC", "Of the port that it boots from and is reached by", needed},
      {"--address", "ADDRESS/N", "Its tenants' address", needed},
      {"--gateway", "ADDRESS", "Their router", needed},
      {"--switch", "NAME", "From the server's metal.switches", needed},
      {"--port", "NAME", "Its port on that switch", needed},
      {"--private-mac", "MAC", "Of a second port, for private networks"},
      {"--private-port", "NAME", "That one's port on the switch"},
      {"--boot", "pxe|media", "How the installer is started (pxe)"},
      {"--boot-drive", "SERIAL", "The drive for images (the smallest)"},
      json_flag()};
  for (Option& option : bmc_options()) {
    if (option.kind == Option::Kind::required) option.kind = needed;
    options.insert(options.end() - 1, option);
  }
  return options;
}

}  // namespace

Command admin_metal_command() {
  const auto admin = [](auto body) { return as(Role::operator_, body); };
  const Option node = argument("NODE", "Its name or id");
  std::vector<Option> enrolment = metal_options(Option::Kind::required),
                      retry = metal_options(Option::Kind::optional);
  enrolment.insert(enrolment.end() - 1,
                   {{"--region", "NAME", "Where it is (default)"},
                    flag("--erase", "Agree that every drive of it is erased")});
  retry.insert(retry.begin() + 1,
               flag("--accept-hardware",
                    "Take the parts, firmware and settings that it now has as its own"));
  return group(
      "metal", "Sell whole servers",
      {{"ls", "List metal nodes", {json_flag()}, admin([](Api& api, const Given& given) {
          return show_list(given, api.list<MetalNode>(std::string(kMetal)),
                           {"NODE", "SOLD AS", "STAGE", "ADDRESS", ""},
                           "No node is enrolled for metal.", [](const MetalNode& each) -> Row {
                             return {each.name, std::string(name_of(each.use)),
                                     std::string(name_of(each.stage)), each.settings.address,
                                     remark_on(each)};
                           });
        })},
       {"enrol", "Take a server over by its BMC, erase it, and put it on sale", enrolment,
        admin(&enrol_metal),
        "Its BMC is given a new password, which `sublet admin metal password` shows."},
       {"show",
        "Show a metal node's parts and history",
        {node, json_flag()},
        admin([](Api& api, const Given& given) {
          return show(given, api.get<MetalNode>(metal_path(given)), &print_metal);
        })},
       {"retry", "Go on after trouble, with any settings changed", retry, admin(&retry_metal),
        "A node with no lease is erased and checked again."},
       {"use",
        "Sell it as metal, or install an agent and sell it as pods and VMs",
        {node,
         argument("USE", "metal or host"),
         {"--image", "IMAGE", "For a host: one with Sublet and the GPU driver"},
         {"--user-data", "FILE", "For a host's cloud-init"},
         {"--ssh-key", "FILE", "Your own public key, for a host"},
         json_flag()},
        admin(&use_metal),
        "Either way, its drives are erased first."},
       {"password",
        "Print the password that its BMC now has",
        {node, json_flag()},
        admin([](Api& api, const Given& given) {
          return show(given,
                      api.send<protocol::BmcPassword>("POST", metal_path(given, "/bmc-password"),
                                                      protocol::Nothing()),
                      [](const protocol::BmcPassword& login) { print_line(login.password); });
        })},
       {"baseline",
        "Hold every server of this one's model to its firmware, and to BIOS settings",
        {node,
         {"--bios", "NAME[=VALUE]", "A setting, with this node's value unless given",
          Option::Kind::repeated},
         flag("--clear", "Leave the firmware out; with no --bios, the baseline is removed"),
         json_flag()},
        admin(&set_metal_baseline)},
       {"baselines", "List the baselines", {json_flag()}, admin([](Api& api, const Given& given) {
          return show_list(given, api.list<MetalBaseline>(std::string(kMetalBaselines)),
                           {"MODEL", "FIRMWARE", "BIOS"},
                           "There are none, so each server is held to what it had at enrolment.",
                           &metal_baseline_row);
        })}});
}

}  // namespace sublet::cli
