#include "agent/pods/launch.hpp"

#include <algorithm>
#include <future>

#include "agent/health/validation.hpp"
#include "agent/networks/fabric.hpp"
#include "agent/networks/host_network.hpp"
#include "agent/pods/container.hpp"
#include "agent/pods/pod_files.hpp"
#include "agent/vms/vm_links.hpp"
#include "base/log.hpp"
#include "connectors/ssh.hpp"
#include "host/cgroups.hpp"
#include "host/namespaces.hpp"

namespace sublet::agent {
namespace {

using protocol::Phase;
using protocol::PodOrder;

constexpr Duration kHandOverTime = 30s;

Result<> obtain_image(const Workshop& shop, PodRecord& record, const PodOrder& order,
                      const OnProgress& on_progress) {
  if (record.image) return {};
  const PullRequest request{
      record.lease, TRY(protocol::ImageName::parse(order.image)), order.registry_login,
      [&](const std::string& progress) { return on_progress(Phase::pulling, progress); }};
  if (!request.image.is_local()) TRY(request.on_progress("Pulling the image"));
  record.image = TRY(shop.images.obtain(request));
  return {};
}

Result<host::Arguments> gpu_flags(const Workshop& shop, const PodRecord& record,
                                  const Condition& node) {
  if (!record.share)
    return (shop.podman.reads_cdi() ? cdi::flags_by_name : cdi::flags_in_full)(node.devices,
                                                                               record.gpus);
  const Card& card = *node.survey.find(record.gpus.front());
  // A lease that is already being served keeps its class through an upgrade of the driver.
  if (!record.handed_over && std::ranges::count(card.facts.classes, record.share->isolation) == 0)
    return internal("the GPU has not passed the check for {}", name_of(record.share->isolation));
  return shop.shares.prepare(record.holder(), card, node.devices, shop.toolbox);
}

Result<> confine(const Workshop& shop, const PodRecord& record, const host::Process& init) {
  const Holder holder = record.holder(host::cgroup_of(init.pid()));
  shop.gpus.set_cgroup(holder.lease, holder.cgroup);
  return holder.share ? shop.shares.confine(holder) : Result<>();
}

// A card that has gone missing still counts, so what is left of a node does not pass for all of it.
Result<> join_partition(const Workshop& shop, const Condition& node, PodRecord& record) {
  if (shop.settings.rdma.adapters.empty() || record.share || record.gpus.empty() ||
      record.gpus.size() < std::max(node.survey.cards.size(), node.slots.size()))
    return {};
  record.in_partition = true;
  TRY(save(shop.layout, record));
  return change_partition(shop.settings.rdma, true, *record.org, record.lease);
}

Result<> create(const Workshop& shop, const PodRecord& record, const PodOrder& order,
                const Condition& node, const host::Path& disk_device) {
  const Disk disk = disk_of(shop.layout, record);
  host::Arguments flags = TRY(write_pod_files(shop, record, order, disk));
  const host::Arguments gpus = TRY(gpu_flags(shop, record, node));
  const host::Arguments rdma = record.in_partition
                                   ? TRY(rdma_flags(shop.settings.rdma, shop.layout.driver_root()))
                                   : host::Arguments();
  auto [volumes, disks] = TRY(shop.volumes.attach(record.lease, record.first_uid, order.volumes));
  disks.push_back(disk_device);
  for (const host::Arguments& more :
       {limit_flags(shop.settings.pods, node, record, order.resources, disks), gpus, rdma,
        volumes}) {
    flags.insert(flags.end(), more.begin(), more.end());
  }
  return create_container(shop, record, order, disk, flags);
}

Result<> await_ssh(const Workshop& shop, const PodRecord& record, const host::Process& init) {
  const Duration deadline = monotonic_now() + kHandOverTime;
  do {
    const std::string status = read_status(disk_of(shop.layout, record));
    // Once the disk holds a customer's work, a broken command must not lock them out of it.
    if (status.starts_with("failed ") && !record.ever_served) {
      return fail(ErrorKind::invalid, "command_failed", "{}", status.substr(7));
    }
    if (!status.empty() && shop.network.answers_ssh(record.address->ports.front().host_port))
      return {};
  } while (!init.ends_within(3ms) && monotonic_now() < deadline);
  return fail(ErrorKind::unavailable, "ssh_failed", "its SSH server did not answer");
}

// From inside the pod, by the path that its own packets will take. The server sets the deadline.
Result<> await_members(const PodRecord& record, const host::Process& init,
                       const OnProgress& on_progress) {
  for (const protocol::Peer& member : record.members) {
    const auto answers = [&] {
      const auto inside = host::NetworkScope::enter(fmt::format("/proc/{}/ns/net", init.pid()));
      return inside && greets_with_ssh(member.ip.text(), protocol::kSshPort);
    };
    while (member.ip != record.address->ip && !answers()) {
      TRY(on_progress(Phase::checking, fmt::format("Waiting for {} to answer", member.name)));
      if (init.ends_within(200ms))
        return internal("the container ended while it waited for {}", member.name);
    }
  }
  return {};
}

}  // namespace

Result<> take_gpus(const Workshop& shop, const Condition& node, const PodRecord& record) {
  if (const auto fault = node.fault_for(record.gpus)) {
    return fail(ErrorKind::unavailable, fault->code, "{}", fault->detail);
  }
  if (const auto impairment = shop.faults.impairment_of(record.gpus))
    return fail(ErrorKind::unavailable, impairment->failure.code, "{}", impairment->failure.detail);
  if (std::ranges::any_of(record.gpus,
                          [&](const std::string& gpu) { return node.busy.contains(gpu); }) ||
      !shop.gpus.take(record.holder())) {
    return fail(ErrorKind::unavailable, "gpu_in_use",
                "something else is using its GPUs; try again");
  }
  return {};
}

Result<> take_receipt(const Workshop& shop, const Condition& node, PodRecord& record,
                      std::vector<protocol::GpuTest> tests) {
  Result<> outcome;
  for (const protocol::GpuTest& test : tests) {
    const protocol::TestStep* step = test.failure();
    if (step == nullptr) continue;
    shop.faults.latch({"failed_hand_over", protocol::Component::gpu, test.gpu,
                       protocol::Remedy::reset_gpu, !record.share,
                       fmt::format("it failed a hand-over check: {}: {}", step->name, step->found)},
                      monotonic_now());
    outcome = fail(ErrorKind::unavailable, "gpu_fault",
                   "one of its GPUs failed the {} check; order again", step->name);
  }
  if (outcome && !tests.empty())
    record.receipt = {record.lease,          record.run,      {}, node.survey.driver_version,
                      node.survey.simulated, std::move(tests)};
  return outcome;
}

Result<host::Process> launch(const Workshop& shop, PodRecord& record, const PodOrder& order,
                             const OnProgress& on_progress) {
  const LeaseId& lease = record.lease;
  const Disk disk = disk_of(shop.layout, record);
  TRY(host::make_folder(shop.layout.volatile_files(lease), 0711));
  // None of this needs the image, so it goes on beside the pull.
  auto disk_device =
      std::async(std::launch::async, [&] { return disk.open(order.resources.disk_bytes); });
  auto first_look = std::async(std::launch::async, [&] { return shop.watch.look(); });
  auto host_key = std::async(std::launch::async, [&, had = record.host_key] {
    return had.empty() ? make_host_key(shop.layout, lease) : Result<std::string>(had);
  });
  if (order.member_key)
    record.member_public_key = TRY(connectors::ssh::public_key_of(*order.member_key));
  TRY(obtain_image(shop, record, order, on_progress));
  record.host_key = TRY(host_key.get());
  first_look.wait();
  const auto node = shop.watch.latest();
  TRY(take_gpus(shop, *node, record));
  TRY(check_fits(*record.image, order, node->survey.cuda_version));
  const host::Path device = TRY(disk_device.get());
  TRY(join_partition(shop, *node, record));
  log_step(lease, "prepared");

  TRY(on_progress(Phase::starting, "Starting the container"));
  auto tests = std::async(
      std::launch::async,
      [&, gpus = record.handed_over ? std::vector<std::string>() : record.gpus] {
        const DriverGate::Pass pass = shop.gate.enter();
        return test_gpus(shop, *node, gpus, record.share ? Depth::counters : Depth::brief);
      });
  // The image is fixed before anything is written over it.
  auto admitted = std::async(std::launch::async, [&]() -> Result<> {
    TRY(save(shop.layout, record));
    return shop.network.admit(lease, record.attachment(order.may_send_mail));
  });
  TRY(create(shop, record, order, *node, device));
  TRY(admitted.get());
  log_step(lease, "created");
  host::Process init = TRY(start_container(shop, lease));
  log_step(lease, "started");
  TRY(confine(shop, record, init));
  TRY(connect_pod(shop, record, init));
  disk.keep_room_for_next_start();
  log_step(lease, "connected");

  TRY(on_progress(Phase::checking, "Checking the pod"));
  TRY(check_devices(init, node->survey, record.gpus));
  TRY(await_ssh(shop, record, init));
  TRY(take_receipt(shop, *node, record, tests.get()));
  if (!record.handed_over) TRY(await_members(record, init, on_progress));
  log_step(lease, "checked");
  return init;
}

Result<> connect_pod(const Workshop& shop, const PodRecord& record, const host::Process& init) {
  const Attachment attachment = record.attachment();
  TRY(shop.network.connect(attachment, init.pid()));
  TRY(shop.private_networks.connect(attachment, init.pid(), shop.network.tunnel_mtu()));
  return record.vm ? bridge_to_guest(shop, record, init.pid()) : Result<>();
}

Disk disk_of(const Layout& layout, const PodRecord& record) {
  return {layout.kept(record.lease), static_cast<uid_t>(record.first_uid)};
}

Result<> save(const Layout& layout, const PodRecord& record) {
  TRY(host::make_folder(layout.kept(record.lease), 0711));
  return host::write_file(layout.kept(record.lease) / "pod.json", json::print(record));
}

void log_step(const LeaseId& lease, std::string_view step) {
  log::info("pod moved", {{"step", step}, {"lease", lease}});
}

}  // namespace sublet::agent
