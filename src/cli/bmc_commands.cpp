// sublet bmc inspect
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/metal_commands.hpp"
#include "cli/printing.hpp"
#include "connectors/redfish/inventory.hpp"
#include "net/url.hpp"

namespace sublet::cli {
namespace {

Result<> inspect_bmc(const Given& given) {
  const std::string& url = given.text("URL");
  connectors::redfish::Session session(
      {.url = TRY(about("URL", net::Url::parse_http(url.contains("://") ? url : "https://" + url)))
                  .origin(),
       .user = given.text("--user"),
       .password = TRY(bmc_password_from(given)),
       .pin = TRY(given.get("--pin")),
       .unverified = given.has("--insecure"),
       .may_use_basic = true});
  auto reading = connectors::redfish::inspect(session);
  if (!reading && reading.error().code == "untrusted_server")
    reading.error().detail += "; give --pin or --insecure";
  if (session.uses_basic())
    tell("This BMC has no sessions, so Basic authentication was used. Enrolment needs them.");
  return show(given, reading,
              [](const protocol::BmcReading& found) { print_rows(rows_of(found)); });
}

}  // namespace

std::vector<Option> bmc_options() {
  return {
      {"--user", "NAME", "An account on the BMC", Option::Kind::required},
      {"--password-file", "FILE", "Its password, or - for standard input", Option::Kind::required},
      {"--pin", "BASE64", "The SHA-256 of the BMC's public key, to trust in place of a CA"},
      flag("--insecure", "Trust any certificate")};
}

// Only the line's end is dropped, since a password may end in a space.
Result<std::string> bmc_password_from(const Given& given) {
  std::string password = TRY(read_input(given.text("--password-file")));
  password = password.substr(0, password.find_first_of("\r\n"));
  if (password.empty()) return invalid("--password-file: its first line is empty");
  return password;
}

std::vector<Row> rows_of(const protocol::BmcReading& found) {
  std::vector<Row> rows{{"System", found.system},
                        {"Server", fmt::format("{} {}{}", found.vendor, found.model,
                                               found.simulated ? " (simulated)" : "")},
                        {"Serial", found.serial},
                        {"Power", found.power},
                        {"Health", found.health},
                        {"Resets", text::join(found.reset_types, ", ")},
                        {"RAM", describe_size(found.memory_bytes)}};
  for (const auto& [kind, parts] : {std::pair("GPU", &found.gpus), {"Drive", &found.drives}}) {
    for (const protocol::BmcPart& part : *parts)
      rows.push_back(
          {kind, fmt::format("{}, serial {}{}: {}", part.model, part.serial,
                             part.bytes > 0 ? ", " + describe_size(part.bytes) : "", part.health)});
  }
  for (const std::string& mac : found.macs) rows.push_back({"MAC", mac});
  rows.push_back(
      {"Also", fmt::format("{} and {}, which --json lists",
                           text::count_of(std::ssize(found.firmware), "firmware version"),
                           text::count_of(std::ssize(found.bios), "BIOS setting"))});
  return rows;
}

Command bmc_command() {
  std::vector<Option> options = bmc_options();
  options.insert(options.begin(), argument("URL", "Such as https://10.0.9.21"));
  options.push_back(json_flag());
  return group("bmc", "Talk to a server's BMC over Redfish; needs no Sublet server",
               {{"inspect", "Read what a server has and how it is, changing nothing", options,
                 &inspect_bmc}});
}

}  // namespace sublet::cli
