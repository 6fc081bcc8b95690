// sublet volumes
#include "base/text.hpp"
#include "cli/owned_commands.hpp"
#include "protocol/leases.hpp"
#include "protocol/volumes.hpp"

namespace sublet::cli {
namespace {

using protocol::CopyState;
using protocol::Volume;
using protocol::VolumeCopy;
using protocol::VolumeState;

const Row kVolumeHeading{"NAME", "CLASS", "STATE", "SIZE", "USED", "LEASES", "BACKUPS", ""};
const Row kCopyHeading{"ID", "VOLUME", "KIND", "STATE", "TAKEN (UTC)", ""};

Row volume_row(const Volume& volume) {
  std::vector<std::string> leases;
  leases.reserve(volume.leases.size());
  for (const protocol::VolumeUser& user : volume.leases)
    leases.push_back(fmt::format("{}:{}", user.name, user.path));
  return {
      volume.name,
      std::string(name_of(volume.class_)),
      std::string(name_of(volume.state)),
      describe_size(volume.size_bytes) +
          (volume.state != VolumeState::ready || volume.size_is_enforced ? "" : " (not enforced)"),
      volume.used_bytes.transform(describe_size).value_or(""),
      text::join(leases, " "),
      volume.backups ? fmt::format("every {}, keep {}", format_duration(volume.backups->every),
                                   volume.backups->keep)
                     : "",
      volume.failure.value_or("")};
}

Row owned_volume_row(const Volume& volume) {
  return side_by_side({volume.org.text(), volume.node.value_or(NodeId()).text()},
                      volume_row(volume));
}

Row copy_row(const VolumeCopy& copy) {
  return {copy.id.text(),
          copy.volume_name,
          fmt::format("{}{}", name_of(copy.kind),
                      copy.reason == protocol::CopyReason::requested
                          ? ""
                          : fmt::format(" ({})", name_of(copy.reason))),
          std::string(name_of(copy.state)),
          clock_time(copy.created_at),
          copy.failure.value_or("")};
}

std::string volume_path(const Given& given, std::string_view more = {}) {
  return path_to("/v1/volumes", given.text("NAME"), more);
}

Result<std::optional<int64_t>> size_given(const Given& given) {
  return TRY(given.get<Bytes>("--size")).transform([](Bytes size) { return size.count; });
}

Result<std::optional<protocol::BackupSchedule>> schedule_given(const Given& given) {
  const auto every = TRY(given.get<Duration>("--backup-every"));
  if (!every && given.has("--keep")) return invalid("--keep goes with --backup-every");
  if (!every) return std::nullopt;
  return protocol::BackupSchedule{*every, TRY(given.get<int64_t>("--keep")).value_or(7)};
}

// Until its node has done what was asked, or has said why not.
Result<> await_volume(const Given& given, const Result<Volume>& asked) {
  const Volume first = TRY(asked);
  const Volume volume =
      TRY(await_change(given, path_to("/v1/volumes", first.id.text()), first,
                       [](const Volume& now) {
                         if (now.state == VolumeState::ready)
                           return now.delivered_bytes == now.size_bytes || now.failure;
                         return now.state != VolumeState::preparing &&
                                now.state != VolumeState::wiping;
                       }))
          .value();
  if (volume.state == VolumeState::failed)
    return fail(ErrorKind::conflict, "volume_failed", "{} failed: {}", volume.name,
                volume.failure.value_or(""));
  if (first.state == VolumeState::preparing && volume.state == VolumeState::ready && volume.failure)
    return fail(ErrorKind::conflict, "volume_failed", "{}: {}", volume.name, *volume.failure);
  if (volume.state == VolumeState::unplaced && !given.has("--json"))
    tell(fmt::format(
        "It is made, and billed, when its first lease starts: sublet launch --volume {} ...",
        volume.name));
  return show_row(given, Result<Volume>(volume), kVolumeHeading, &volume_row);
}

Result<> create_volume(Api& api, const Given& given) {
  if (!given.has("--size") && !given.has("--from")) return invalid("give --size or --from");
  return await_volume(
      given,
      api.send<Volume>(
          "POST", "/v1/volumes",
          protocol::NewVolume{
              given.text("NAME"), TRY(size_given(given)),
              given.has("--shared") ? std::optional(protocol::VolumeClass::shared) : std::nullopt,
              TRY(given.get<CopyId>("--from")), TRY(schedule_given(given)),
              TRY(given.get("--project")), TRY(given.get("--region"))}));
}

Result<> change_volume(Api& api, const Given& given) {
  return await_volume(given, api.send<Volume>("PATCH", volume_path(given),
                                              protocol::VolumeChange{TRY(size_given(given)),
                                                                     TRY(schedule_given(given)),
                                                                     given.has("--no-backups")}));
}

Result<> await_copy(const Given& given, const Result<VolumeCopy>& asked) {
  const VolumeCopy first = TRY(asked);
  const auto copy = TRY(
      await_change(given, path_to("/v1/copies", first.id.text()), first, [](const VolumeCopy& now) {
        return now.state == CopyState::ready || now.state == CopyState::failed;
      }));
  if (copy && copy->state == CopyState::failed)
    return fail(ErrorKind::conflict, "copy_failed", "the {} failed: {}", name_of(copy->kind),
                copy->failure.value_or(""));
  return show(given, Result<VolumeCopy>(copy.value_or(first)), [&](const VolumeCopy& shown) {
    copy ? print_rows({kCopyHeading, copy_row(shown)})
         : print_line(fmt::format("{} is deleted.", shown.id));
  });
}

Result<> list_copies(Api& api, const Given& given) {
  net::Form query;
  if (given.has("NAME")) query["volume"] = TRY(api.get<Volume>(volume_path(given))).id.text();
  return show_list(given, api.list<VolumeCopy>("/v1/copies?" + net::encode(query)), kCopyHeading,
                   "There are no snapshots or backups.", &copy_row);
}

Result<> change_mounts(Api& api, const Given& given, bool attaches) {
  const std::string path = path_to("/v1/leases", given.text("LEASE"));
  const protocol::Lease lease = TRY(api.get<protocol::Lease>(path));
  const protocol::MountRequest named = TRY(mount_from(given.text("VOLUME")));
  protocol::LeaseVolumes wanted;
  for (const protocol::Mount& mount : lease.fittings.volumes) {
    if (mount.name != named.volume && mount.volume.text() != named.volume)
      wanted.volumes.push_back({mount.volume.text(), mount.path, mount.read_only});
  }
  if (!attaches && wanted.volumes.size() == lease.fittings.volumes.size())
    return not_found("{} does not have the volume {}", lease.name, text::printable(named.volume));
  if (attaches) wanted.volumes.push_back(named);
  return show(given, api.send<protocol::Lease>("PUT", path + "/volumes", wanted),
              [&](const protocol::Lease& changed) {
                print_line(fmt::format("{} starts next {} {}.", changed.name,
                                       attaches ? "with" : "without", named.volume));
              });
}

}  // namespace

Result<protocol::MountRequest> mount_from(std::string_view typed) {
  auto parts = text::split(typed, ':');
  protocol::MountRequest request{.volume = std::string(parts.front()),
                                 .read_only = parts.size() > 1 && parts.back() == "ro"};
  if (request.read_only) parts.pop_back();
  if (parts.size() > 2 || request.volume.empty())
    return invalid("write a volume like NAME, NAME:/data or NAME:/data:ro");
  if (parts.size() == 2) request.path = parts.back();
  return request;
}

Command volumes_command(Role side) {
  const Command list = list_command(side, "/volumes", "volumes", kVolumeHeading, &volume_row);
  if (side == Role::operator_)
    return group(
        "volumes", "See customers' volumes",
        {list_command(side, "/volumes", "volumes",
                      side_by_side({"ORGANISATION", "NODE"}, kVolumeHeading), &owned_volume_row)});
  const Option name = argument("NAME", "The volume's name or id"),
               copy = argument("ID", "From `sublet volumes copies`"),
               size{"--size", "SIZE", "Such as 200GiB"},
               every{"--backup-every", "SPAN", "Back it up on a schedule, such as 1d"},
               keep{"--keep", "N", "How many scheduled backups to keep (7)"},
               lease = argument("LEASE", "Its name or id");
  const auto tenant = [](auto body) { return as(Role::tenant, body); };
  const auto copying = [&](const char* path) {
    return tenant([path](Api& api, const Given& given) {
      return await_copy(
          given, api.send<VolumeCopy>("POST", volume_path(given, path), protocol::Nothing()));
    });
  };
  return group(
      "volumes", "Keep data that outlives a lease",
      {list,
       {"create",
        "Create a volume, clone a snapshot, or restore a backup",
        {name,
         size,
         flag("--shared", "For many leases on many nodes at once"),
         {"--from", "ID", "A snapshot or a backup"},
         every,
         keep,
         project_option(),
         region_option(),
         no_wait_flag(),
         json_flag()},
        tenant(&create_volume)},
       {"show", "Show a volume", {name, json_flag()}, tenant([](Api& api, const Given& given) {
          return show_row(given, api.get<Volume>(volume_path(given)), kVolumeHeading, &volume_row);
        })},
       {"set",
        "Grow a volume, or schedule its backups",
        {name, size, every, keep, flag("--no-backups", "End the schedule"), no_wait_flag(),
         json_flag()},
        tenant(&change_volume)},
       {"attach",
        "Give a stopped lease a volume",
        {argument("VOLUME", "NAME[:PATH][:ro]"), lease, json_flag()},
        tenant([](Api& api, const Given& given) { return change_mounts(api, given, true); })},
       {"detach",
        "Take a volume from a stopped lease",
        {argument("VOLUME", "Its name or id"), lease, json_flag()},
        tenant([](Api& api, const Given& given) { return change_mounts(api, given, false); })},
       {"snapshot",
        "Take a snapshot, which lies beside the volume",
        {name, no_wait_flag(), json_flag()},
        copying("/snapshots")},
       {"backup",
        "Back a block volume up to the operator's S3 server",
        {name, no_wait_flag(), json_flag()},
        copying("/backups")},
       {"copies",
        "List snapshots and backups",
        {{"NAME", "", "Only this volume's"}, json_flag()},
        tenant(&list_copies)},
       {"restore",
        "Put a volume back as it was at a snapshot, losing all since",
        {copy, no_wait_flag(), json_flag()},
        tenant([](Api& api, const Given& given) {
          return await_volume(
              given, api.send<Volume>("POST", path_to("/v1/copies", given.text("ID"), "/restore"),
                                      protocol::Nothing()));
        })},
       {"rm-copy",
        "Delete a snapshot or a backup",
        {copy, no_wait_flag(), json_flag()},
        tenant([](Api& api, const Given& given) {
          return await_copy(given, api.remove<VolumeCopy>(path_to("/v1/copies", given.text("ID"))));
        })},
       {"rm",
        "Wipe a volume and its snapshots",
        {name, no_wait_flag(), json_flag()},
        tenant([](Api& api, const Given& given) {
          return await_volume(given, api.remove<Volume>(volume_path(given)));
        }),
        "Its backups stay, and are billed, until you delete them with `sublet volumes rm-copy`."}});
}

}  // namespace sublet::cli
