// A metal node's life, as a short function for each stage. Each is safe to repeat.
#include "base/text.hpp"
#include "base/wording.hpp"
#include "connectors/cloud_init.hpp"
#include "control/metal/differences.hpp"
#include "control/metal/shift.hpp"
#include "net/certificates.hpp"

namespace sublet::control::metal {
namespace {

namespace redfish = connectors::redfish;
using connectors::Segment;
using protocol::Component;
using protocol::WipeResult;

constexpr Duration kShutdownTime = 2min;

// In a unit of its own, so that it comes after the operator's user data.
constexpr std::string_view kJoinScript =
    "#!/bin/sh\nsystemd-run --no-block --property After=cloud-final.service sh -c "
    "'sublet agent --join {} --only-join && systemctl enable --now sublet-agent'\n";

std::string some_of(std::vector<std::string> all) {
  constexpr size_t kMostShown = 3;
  const std::string more =
      all.size() > kMostShown ? fmt::format("; and {} more", all.size() - kMostShown) : "";
  all.resize(std::min(all.size(), kMostShown));
  return text::join(all, "; ") + more;
}

// Either is enough to shut a tenant out, so each is tried whatever becomes of the other.
Result<> cut_off(Shift& shift) {
  const Result<> detached = shift.attach(Segment::none);
  TRY(redfish::power_off(*TRY(shift.bmc()), shift.system()));
  return detached;
}

Result<> start_installer(Shift& shift, protocol::InstallerJob job,
                         const std::optional<ImageId>& image) {
  const MetalPolicy& policy = shift.works.policy.metal;
  const protocol::MetalSettings& settings = shift.metal.settings;
  if (!shift.attach(Segment::none)) TRY(cut_off(shift));
  redfish::Session& bmc = *TRY(shift.bmc());
  TRY(shift.check_serial(TRY(bmc.get(shift.system()))["SerialNumber"].text()));
  TRY(redfish::power_off(bmc, shift.system()));
  if (job.kind == protocol::JobKind::erase)
    TRY(redfish::set_bios(bmc, shift.system(), expected_of(*shift.inventory, shift.baseline).bios));
  const bool by_media = settings.boot == protocol::BootMethod::media;
  TRY(by_media
          ? redfish::insert_media(bmc, shift.system(), policy.installer_url() + "/files/ipxe.iso")
          : redfish::eject_media(bmc, shift.system()));
  TRY(redfish::boot_from(bmc, shift.system(),
                         by_media ? redfish::BootFrom::media : redfish::BootFrom::network));
  job.serial = settings.serial;
  job.boot_drive = settings.boot_drive;
  TRY(shift.works.database.write(
      [&](Tx& tx) { return post_job(tx, shift.works.sealer, shift.metal, job, image); }));
  TRY(shift.attach(Segment::provisioning));
  TRY(redfish::power_on(bmc, shift.system()));
  shift.metal.course.has_begun = true;
  shift.metal.course.progress = "Booting the installer";
  return {};
}

// Null until there is one.
const protocol::InstallerResult* result_of_installer(Shift& shift) {
  const Duration patience = shift.works.policy.metal.boot_timeout;
  if (shift.job && shift.job->result) return &*shift.job->result;
  if (shift.job && shift.job->progress) shift.metal.course.progress = shift.job->progress;
  if (!shift.job || shift.job->heard_at + patience <= shift.now)
    shift.try_again(fmt::format(
        "the installer {} for {}",
        shift.job && shift.job->called ? "said nothing" : "was not asked for", in_words(patience)));
  return nullptr;
}

bool has_its_hardware(Shift& shift, const protocol::SeenHardware& found) {
  Course& course = shift.metal.course;
  const auto wrong =
      course.hardware ? differences(*course.hardware, found) : unseen(*shift.inventory, found);
  if (!wrong.empty() && !course.accepts_hardware) {
    shift.give_up("hardware_changed", Component::server, some_of(wrong));
    return false;
  }
  if (!course.hardware || course.accepts_hardware) course.hardware = found;
  return true;
}

// It only reads.
Result<> inspecting(Shift& shift) {
  Course& course = shift.metal.course;
  const protocol::BmcReading reading = TRY(redfish::inspect(*TRY(shift.bmc())));
  TRY(shift.check_serial(reading.serial));
  if (!shift.inventory || shift.inventory->serial != reading.serial || course.accepts_hardware) {
    shift.inventory = reading;
    shift.has_new_inventory = true;
  }
  shift.enter(MetalStage::erasing,
              fmt::format("It is a {} {} with {} and {}.", reading.vendor, reading.model,
                          text::count_of(std::ssize(reading.gpus), "GPU"),
                          text::count_of(std::ssize(reading.drives), "drive")));
  return {};
}

// A drive that has gone, or shrunk, may still hold what was written to it.
std::vector<protocol::Erasure> erasures_in(const Course& course,
                                           const protocol::InstallerResult& result) {
  std::vector<protocol::Erasure> all = result.erasures;
  for (const protocol::SeenDrive& drive :
       course.hardware.value_or(protocol::SeenHardware()).drives) {
    if (std::ranges::count(result.hardware.drives, drive) > 0) continue;
    all.push_back({"Drive " + drive.serial,
                   course.accepts_hardware ? "The operator took it out before it could be erased."
                                           : "The installer did not find all of it.",
                   course.accepts_hardware ? WipeResult::unconfirmed : WipeResult::failed});
  }
  return all;
}

Result<> erasing(Shift& shift) {
  Course& course = shift.metal.course;
  if (!course.has_begun)
    return start_installer(shift, {.kind = protocol::JobKind::erase}, std::nullopt);
  const protocol::InstallerResult* result = result_of_installer(shift);
  if (result == nullptr) return {};
  if (result->failure) {
    shift.try_again(text::printable(*result->failure));
    return {};
  }
  const std::vector<protocol::Erasure> erasures = erasures_in(course, *result);
  const auto failed = std::ranges::find(erasures, WipeResult::failed, &protocol::Erasure::result);
  if (course.tenure && !course.tenure->is_wiped) course.tenure->erasures = erasures;
  if (failed != erasures.end()) {
    shift.give_up(
        "erase_failed", Component::drive,
        text::printable(fmt::format("{} is not erased. {}", failed->thing, failed->method), 400));
    return {};
  }
  shift.enter(MetalStage::restoring,
              fmt::format("{} erased.", text::count_of(std::ssize(result->erasures), "drive")));
  return {};
}

// The installer still runs, so the BMC can see the GPUs, and the BIOS has taken its settings.
Result<> restoring(Shift& shift) {
  Course& course = shift.metal.course;
  protocol::BmcReading found = TRY(redfish::inspect(*TRY(shift.bmc())));
  // A BMC knows little of a server that is off, so an inventory is only whole from now.
  if (!course.hardware || course.accepts_hardware) {
    shift.inventory = found;
    shift.has_new_inventory = true;
  }
  std::vector<std::string> wrong =
      differences(expected_of(*shift.inventory, shift.baseline), found);
  if (found.gpus.empty()) wrong.emplace_back("its BMC shows no GPUs");
  found.gpus.push_back({.serial = "the server", .health = found.health});
  for (const protocol::BmcPart& part : found.gpus) {
    if (part.health == "Critical")
      wrong.push_back(fmt::format("the health of {} is critical", part.serial));
  }
  TRY(shift.rig.rotate_password(shift.metal));
  if (!wrong.empty()) {
    shift.give_up("off_baseline", Component::server, some_of(wrong));
  } else if (!shift.job || !shift.job->result) {
    shift.enter(MetalStage::erasing, "The installer's result is gone.");
    return {};
  } else if (has_its_hardware(shift, shift.job->result->hardware)) {
    course.accepts_hardware = false;
    course.ailments.clear();
    shift.enter(MetalStage::ready, "It matches its baseline, and its BMC has a new password.");
  }
  if (!course.tenure || std::exchange(course.tenure->is_wiped, true)) return {};
  course.tenure->erasures.push_back(
      {"Its RAM and its GPUs' memory", "The server was powered off.", WipeResult::erased});
  course.tenure->erasures.push_back(
      {"Its BIOS settings, firmware and BMC",
       course.trouble
           ? "They differ from its baseline, so it is off sale until the operator has seen to it."
           : "The settings were put back, firmware and accounts match its baseline, and the BMC "
             "has a new password.",
       course.trouble ? WipeResult::unconfirmed : WipeResult::erased});
  return {};
}

// One that is found on may be somebody's, as after the database is restored from a backup.
Result<> ready(Shift& shift) {
  if (!shift.metal.course.has_begun) {
    TRY(cut_off(shift));
    TRY(redfish::eject_media(*TRY(shift.bmc()), shift.system()));
    shift.metal.course.has_begun = shift.has_more_to_do = true;
  } else if (TRY(examine(shift))) {
    shift.give_up("running", Component::server, "it is on, and should be off; a retry erases it");
  }
  return {};
}

Result<connectors::cloud_init::Seed> seed_for(Shift& shift) {
  const protocol::MetalSettings& settings = shift.metal.settings;
  connectors::cloud_init::Seed seed{
      .instance = shift.metal.id.text(),
      .hostname = shift.node.name,
      .interfaces = {{settings.mac, settings.address, settings.gateway}},
      .resolvers = shift.works.policy.metal.dns};
  if (!shift.metal.course.tenure) {
    const HostInstall& host = *shift.metal.host;
    seed.authorized_keys = host.authorized_keys;
    seed.host_key = TRY(net::make_key());
    seed.user_data = TRY(shift.works.sealer.open(host.sealed_user_data));
    seed.last_script = fmt::format(kJoinScript, TRY(shift.works.sealer.open(host.sealed_token)));
    return seed;
  }
  const protocol::PodOrder& order = *shift.order()->pod;
  seed.instance = shift.order()->lease.text();
  seed.hostname = order.machine->spec.hostname;
  seed.authorized_keys = order.authorized_keys;
  seed.host_key = order.machine->host_key;
  seed.user_data = order.machine->user_data;
  if (const auto network = shift.ports_on(Segment::tenant).network; network && settings.private_mac)
    seed.interfaces.push_back(
        {.mac = *settings.private_mac,
         .address = fmt::format("{}/{}", network->address, network->range.prefix_length()),
         .mtu = 1450});
  shift.metal.course.tenure->host_key = TRY(connectors::ssh::public_key_of(seed.host_key));
  return seed;
}

Result<> installing(Shift& shift) {
  Course& course = shift.metal.course;
  if (!course.has_begun) {
    const std::string seed = TRY(connectors::cloud_init::iso_of(TRY(seed_for(shift))));
    return start_installer(
        shift, {.kind = protocol::JobKind::install, .seed = crypto::to_base64(seed)},
        course.tenure ? shift.order()->pod->machine->spec.image : shift.metal.host->image);
  }
  const protocol::InstallerResult* result = result_of_installer(shift);
  if (result == nullptr) return {};
  if (result->failure && result->is_of_the_image && course.tenure) {
    course.tenure->failure = {"image_does_not_fit", text::printable(*result->failure)};
    shift.for_the_tenant =
        fmt::format("\nSublet: nothing was written, because {}.\n", course.tenure->failure->detail);
    shift.enter(MetalStage::booting, "The image does not fit.");
  } else if (result->failure) {
    shift.try_again(text::printable(*result->failure));
  } else if (has_its_hardware(shift, result->hardware)) {
    shift.enter(MetalStage::booting, "The image is written.");
  }
  return {};
}

// It is off while its port moves, so nothing that is a tenant's runs on the provisioning network.
Result<> booting(Shift& shift) {
  Course& course = shift.metal.course;
  if (course.tenure && course.tenure->failure && !course.tenure->is_up) return {};
  if (!course.has_begun) {
    redfish::Session& bmc = *TRY(shift.bmc());
    TRY(redfish::power_off(bmc, shift.system()));
    TRY(shift.attach(course.tenure ? Segment::tenant : Segment::host));
    TRY(redfish::eject_media(bmc, shift.system()));
    TRY(redfish::boot_from(bmc, shift.system(), redfish::BootFrom::disk));
    TRY(redfish::power_on(bmc, shift.system()));
    course.has_begun = true;
    course.since = shift.now;
    course.progress = "Booting, and waiting for SSH";
    if (!course.tenure) shift.enter(MetalStage::hosting, "It is booting, and its agent will join.");
    return {};
  }
  Tenure& tenure = *course.tenure;
  const Duration patience = shift.works.policy.metal.boot_timeout;
  // Once it has been a tenant's, SSH is theirs to change, and must not decide what is billed.
  if (tenure.handed_over || shift.works.probes.shows_key(shift.ssh(), tenure.host_key)) {
    shift.enter(MetalStage::rented, tenure.handed_over ? "It is on again." : "SSH answers.");
    tenure.handed_over = tenure.is_up = true;
  } else if (course.since + patience <= shift.now) {
    tenure.failure = {
        "image_no_ssh",
        fmt::format("SSH did not answer within {}; its console's output is in its logs",
                    in_words(patience))};
  }
  return {};
}

Result<> rented(Shift& shift) {
  const Course& course = shift.metal.course;
  if (course.attached != shift.ports_on(Segment::tenant)) TRY(shift.attach(Segment::tenant));
  if (!TRY(examine(shift))) {
    shift.impairment = {"server_off", "it was powered off, and is being turned on again"};
    return redfish::power_on(*TRY(shift.bmc()), shift.system());
  }
  // A refusal from a closed port spares the tenant's SSH server. The link is what their firewall
  // cannot hide.
  constexpr int kDiscardPort = 9;
  if (!shift.works.probes.is_reachable({shift.ssh().host, kDiscardPort}) &&
      !shift.works.probes.is_reachable(shift.ssh()) &&
      !TRY(shift.rig.has_link(shift.metal, *course.attached)))
    shift.impairment = {"server_unreachable", "its address does not answer, and its link is down"};
  shift.is_vouched_for = !shift.impairment && course.ailments.empty();
  return {};
}

Result<> stopping(Shift& shift) {
  Course& course = shift.metal.course;
  if (!course.attached || course.attached->segment != Segment::tenant) TRY(cut_off(shift));
  redfish::Session& bmc = *TRY(shift.bmc());
  if (!course.has_begun) TRY(redfish::ask_to_shut_down(bmc, shift.system()));
  course.has_begun = true;
  if (TRY(redfish::power_of(TRY(bmc.get(shift.system())))) != "Off" &&
      shift.now < course.since + kShutdownTime)
    return {};
  TRY(cut_off(shift));
  shift.enter(MetalStage::stopped, "It is off, and its drives are kept.");
  return {};
}

}  // namespace

Result<> advance(Shift& shift) {
  switch (shift.metal.course.stage) {
    case MetalStage::inspecting:
      return inspecting(shift);
    case MetalStage::erasing:
      return erasing(shift);
    case MetalStage::restoring:
      return restoring(shift);
    case MetalStage::ready:
      return ready(shift);
    case MetalStage::installing:
      return installing(shift);
    case MetalStage::booting:
      return booting(shift);
    case MetalStage::rented:
      return rented(shift);
    case MetalStage::stopping:
      return stopping(shift);
    case MetalStage::stopped:
    case MetalStage::hosting:
      break;
  }
  return {};
}

}  // namespace sublet::control::metal
