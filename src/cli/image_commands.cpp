// sublet images, and sublet admin images
#include "cli/owned_commands.hpp"
#include "protocol/machines.hpp"

namespace sublet::cli {
namespace {

using protocol::MachineImage;

const Row kImageHeading{"NAME", "FAMILY", "OWNER", "STATE", "USER", "DISK", ""};

Row image_row(const MachineImage& image) {
  return {image.name,
          image.family,
          image.org ? image.org->text() : "the operator",
          std::string(name_of(image.state)),
          image.user,
          describe_size(image.disk_bytes),
          image.failure.value_or(image.deprecated_at ? fmt::format("no orders from {} UTC",
                                                                   clock_time(*image.deprecated_at))
                                                     : image.description)};
}

void print_image(const MachineImage& image) {
  print_rows(
      {{"Image", fmt::format("{} ({})", image.name, image.id)},
       {"State",
        fmt::format("{}{}", name_of(image.state), image.failure ? ": " + *image.failure : "")},
       {"Boots", fmt::format("by {}, on {} or more, for the user {}", name_of(image.firmware),
                             describe_size(image.disk_bytes), image.user)},
       {"From", image.source},
       {"Checksum", image.checksum.value_or("not yet known")},
       {"Checksum from", image.checksum_source.value_or("whoever added it")},
       {"Fetched", image.fetched_at ? clock_time(*image.fetched_at) + " UTC" : "no"},
       {"Deprecated", image.deprecated_at ? clock_time(*image.deprecated_at) + " UTC" : "no"}});
}

// One that is refused is removed again, so that its name is free for another try.
Result<> add_image(Role side, Api& api, const Given& given) {
  protocol::NewImage request{given.text("NAME"),
                             TRY(given.get("--standard")),
                             TRY(given.get("--url")),
                             TRY(given.get("--checksum")),
                             TRY(given.get("--checksum-url")),
                             TRY(given.get("--user")),
                             TRY(given.get<protocol::Firmware>("--firmware")),
                             TRY(given.get("--family")),
                             TRY(given.get("--description"))};
  if (!request.url && !request.standard) request.standard = request.name;
  const auto added = TRY(api.send<MachineImage>("POST", v1(side, "/images"), request));
  const std::string path = path_to(v1(side, "/images"), added.id.text());
  const MachineImage image =
      TRY(await_change(
              given, path, added,
              [](const MachineImage& now) { return now.state != protocol::ImageState::fetching; },
              side))
          .value_or(added);
  if (!image.failure) return show(given, Result<MachineImage>(image), &print_image);
  TRY(api.fetch("DELETE", path));
  return fail(ErrorKind::conflict, "image_refused", "{} was refused: {}", image.name,
              *image.failure);
}

}  // namespace

Command images_command(Role side) {
  const Option name = argument("IMAGE", "Its name or id");
  const auto path = [side](const Given& given, std::string_view more = {}) {
    return path_to(v1(side, "/images"), given.text("IMAGE"), more);
  };
  Command list = list_command(side, "/images", "images", kImageHeading, &image_row);
  list.options = {json_flag()};
  return group(
      "images", "Manage the disk images that VMs and servers boot",
      {list,
       {"add",
        "Have the server fetch and check one",
        {argument("NAME", "What orders call it"),
         {"--standard", "NAME",
          "debian-12, debian-13, ubuntu-22-04 or ubuntu-24-04 (NAME, with no --url)"},
         {"--url", "URL", "A qcow2 or raw disk with cloud-init"},
         {"--checksum", "HEX", "The file's SHA-256 or SHA-512"},
         {"--checksum-url", "URL", "Or a list such as SHA256SUMS that names it"},
         {"--user", "NAME", "Its default user"},
         {"--firmware", "uefi|bios", "How a VM boots it (uefi)"},
         {"--family", "NAME", "An order that names a family gets its newest image (NAME)"},
         {"--description", "TEXT", "A line for those who choose"},
         no_wait_flag(),
         json_flag()},
        as(side, [side](Api& api, const Given& given) { return add_image(side, api, given); })},
       {"show",
        "Show where one came from",
        {name, json_flag()},
        as(side,
           [path](Api& api, const Given& given) {
             return show(given, api.get<MachineImage>(path(given)), &print_image);
           })},
       {"deprecate",
        "Stop new orders for one; leases that have it run on",
        {name,
         {"--from", "TIME", "A UTC date or time (now)"},
         flag("--undo", "Take orders again"),
         json_flag()},
        as(side,
           [path](Api& api, const Given& given) -> Result<> {
             protocol::Deprecation change{
                 TRY(given.get<Time>("--from")).value_or(SystemClock().now())};
             if (given.has("--undo")) change.deprecated_at.reset();
             return show_row(given,
                             api.send<MachineImage>("PUT", path(given, "/deprecation"), change),
                             kImageHeading, &image_row);
           })},
       {"rm",
        "Delete one that no lease has",
        {name, json_flag()},
        as(side, [path](Api& api, const Given& given) {
          return show_row(given, api.remove<MachineImage>(path(given)), kImageHeading, &image_row);
        })}});
}

}  // namespace sublet::cli
