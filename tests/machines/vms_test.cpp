#include "agent/vms/loans.hpp"
#include "agent/vms/qemu.hpp"
#include "base/text.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

class VmOrders : public CloudTest {
 public:
  void SetUp() override {
    node.host.features.insert(node.host.features.end(),
                              {protocol::Feature::vms, protocol::Feature::split_vms});
    for (const char* offer : {R"("vm")", R"("alone", "one_tenant_per_host": true)"})
      must(cloud.admin.fetch(
          "POST", "/operator/v1/offers",
          fmt::format(
              R"({{"id": {}, "product": "vm", "gpu_model": "H100", "price_per_gpu_hour": "2"}})",
              offer)));
    add_ready_image(cloud.admin, "base");
    cloud.settle();
  }

  static protocol::LeaseOrder vm(const std::string& offer = "vm", int gpus = 1) {
    return {
        .offer = offer, .gpus = Eighths::gpus(gpus), .image = "base", .ssh_public_key = kPublicKey};
  }
};
ON_BOTH_DATABASES(VmOrders);

TEST_P(VmOrders, GoOnlyToNodesThatCanIsolateThem) {
  std::erase(node.host.features, protocol::Feature::split_vms);
  cloud.settle();
  EXPECT_THAT(refusal(cloud.place(alice, vm("vm", 4))),
              HasSubstr("cannot keep a VM's GPUs apart from the rest; ask for 8"));
  const auto offers = alice.get<protocol::Page<protocol::Offer>>("/v1/offers").items;
  EXPECT_THAT(offers.back().gpu_counts, ElementsAre(8));
  EXPECT_EQ(offers.back().largest_available, 8);
  std::erase(node.host.features, protocol::Feature::vms);
  cloud.settle();
  EXPECT_THAT(refusal(cloud.place(alice, vm("vm", 8))),
              HasSubstr("no node with these GPUs is set up for VMs"));
}

TEST_P(VmOrders, WithOneTenantToAHostShareItWithNobodyElse) {
  const LeaseId bobs = cloud.launch(bob);
  EXPECT_THAT(refusal(cloud.place(alice, vm("alone"))), HasSubstr("one tenant to a host"));
  must(cloud.ask(bob, bobs, "stop"));
  cloud.settle();
  const LeaseId first = cloud.launch(alice, vm("alone")), second = cloud.launch(alice, vm("alone"));
  for (const protocol::LeaseOrder& order : {Cloud::order(), vm(), vm("alone")})
    EXPECT_THAT(refusal(cloud.place(bob, order)), HasSubstr("insufficient_capacity"));
  EXPECT_THAT(refusal(cloud.ask(bob, bobs, "start")), HasSubstr("kept for one customer"));
  EXPECT_THAT(refusal(bob.fetch("POST", fmt::format("/v1/leases/{}/start", bobs),
                                R"({"for_export": true})")),
              HasSubstr("kept for one customer"));
  for (const LeaseId& each : {first, second}) must(cloud.ask(alice, each, "terminate"));
  cloud.settle();
  must(cloud.ask(bob, bobs, "start"));
}

TEST_P(VmOrders, RefuseWhatIsForPodsAndNeverShowUserData) {
  protocol::LeaseOrder order = vm();
  order.command = {"true"};
  EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("command: that is for pods"));
  order = Cloud::order();
  order.user_data = "#!/bin/sh";
  EXPECT_THAT(refusal(cloud.place(alice, order)),
              HasSubstr("user_data: that is for VMs and servers"));
  order = vm();
  order.user_data = std::string(65 * kKiB, 'x');
  EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("user_data: it is over 64"));
  order.user_data = "hunter2";
  const LeaseId lease = cloud.launch(alice, order);
  EXPECT_EQ(node.desired.workloads.at(0).pod->machine->user_data, "hunter2");
  EXPECT_EQ(cloud.lease(lease).ssh->user, "ubuntu");
  EXPECT_THAT(must(alice.fetch("GET", "/v1/leases")) + must(alice.fetch("GET", "/v1/audit")),
              Not(HasSubstr("hunter2")));
  EXPECT_THAT(
      refusal(alice.fetch("POST", fmt::format("/v1/leases/{}/reboot", cloud.launch(alice)))),
      HasSubstr("is a pod"));
}

// A made-up sysfs. The guest's checks bind and release devices for real.
class Boards : public testing::Test {
 public:
  Boards() { root.write("dev/kmsg", ""); }

  void add_device(const std::string& address, const std::string& kind, int group) const {
    const host::Path device = root / "sys/bus/pci/devices" / address,
                     folder = root / fmt::format("groups/{}", group);
    for (const auto& [name, value] :
         {std::pair("vendor", std::string("0x10de")),
          {"class", kind},
          {"reset", ""},
          {"config", "\xde\x10"},
          {"resource",
           kind == "0x030200" ? "0x0000020000000000 0x0000021fffffffff 0x000000000014220c" : ""}})
      root.write(device / name, value);
    must(host::make_folder(folder / "devices"));
    must(host::make_symlink(device, folder / "devices" / address));
    must(host::make_symlink(folder, device / "iommu_group"));
  }
  void add_card(int group, bool on_nvswitch = false) {
    const int index = static_cast<int>(survey.cards.size());
    survey.cards.push_back({.facts = {.uuid = gpus.emplace_back(fmt::format("GPU-{}", index)),
                                      .index = index,
                                      .pci = fmt::format("00000000:A{}:00.0", index)},
                            .on_nvswitch = on_nvswitch});
    add_device(fmt::format("0000:a{}:00.0", index), "0x030200", group);
  }
  Result<agent::Passthrough> first(size_t count) const {
    return passthrough_for(agent::Machine(root.path()), survey, std::span(gpus).first(count));
  }

  Scratch root;
  agent::Survey survey;
  std::vector<std::string> gpus;
};

TEST_F(Boards, WithNvSwitchesGoWholeWithThemAndRoomForTheirBars) {
  for (int index = 0; index < 8; ++index) add_card(index, true);
  for (int index = 0; index < 4; ++index)
    add_device(fmt::format("0000:0{}:00.0", index), "0x068000", 20 + index);
  EXPECT_THAT(refusal(first(4)), HasSubstr("GPU 0 has an NVLink to GPU 4"));
  const agent::Passthrough whole = must(first(8));
  EXPECT_THAT(groups_of(whole), SizeIs(12));
  EXPECT_EQ(window_for(whole), 2 * 8 * 128 * 1024);
  const std::string line =
      text::join(agent::qemu_command({.has_kvm = true}, {.cpus = 96,
                                                         .memory_bytes = kGiB,
                                                         .numa_nodes = {0, 1},
                                                         .devices = {"0000:a0:00.0"},
                                                         .window_mib = window_for(whole)}),
                 " ");
  EXPECT_THAT(line, AllOf(HasSubstr("X-PciMmio64Mb,string=2097152"),
                          HasSubstr("-accel kvm -cpu host,host-phys-bits=on"),
                          HasSubstr("size=512M,share=on,policy=bind,host-nodes=1"),
                          HasSubstr("host=0000:a0:00.0")));
}

TEST_F(Boards, GiveAnIommuGroupWholeOrNotAtAll) {
  for (const int group : {1, 2, 2}) add_card(group);
  add_device("0000:a0:00.1", "0x040300", 1);
  add_device("0000:9f:00.0", "0x060400", 1);
  EXPECT_THAT(must(first(1)).devices, ElementsAre(HasSubstr("a0:00.0"), HasSubstr("a0:00.1")));
  EXPECT_THAT(refusal(first(2)),
              HasSubstr("0000:a1:00.0 shares its IOMMU group with 0000:a2:00.0"));
  EXPECT_THAT(must(first(3)).devices, SizeIs(4));
  add_device("0000:b0:00.0", "0x020000", 2);
  EXPECT_THAT(refusal(first(3)), HasSubstr("with 0000:b0:00.0"));
  must(host::remove_tree(root / "sys/bus/pci/devices/0000:a0:00.0/iommu_group"));
  EXPECT_THAT(refusal(first(1)), HasSubstr("turn the IOMMU on"));
  must(host::remove_tree(root / "sys/bus/pci/devices/0000:a0:00.0/reset"));
  EXPECT_THAT(refusal(first(1)), HasSubstr("cannot reset GPU 0"));
}

TEST_F(Boards, StillCountALentCardUntilItFallsOffTheBus) {
  for (const int group : {1, 2}) add_card(group);
  const agent::Loans loans(root / "loans");
  const LeaseId lease = must(LeaseId::parse("lease-00000000000000000000"));
  must(loans.lend(lease, survey, must(first(1))));
  agent::Survey rest{.cards = {survey.cards[1]}};
  rest.cards[0].facts.index = 0;
  const agent::Survey whole = must(loans.complete(rest));
  ASSERT_THAT(whole.cards, SizeIs(2));
  EXPECT_EQ(whole.find("GPU-1")->facts.index, 1);
  EXPECT_FALSE(loans.complete(internal("the driver is gone")));
  must(loans.lend(lease, survey, must(first(2))));
  EXPECT_THAT(must(loans.complete(internal("it has no devices"))).cards, SizeIs(2));
  root.write("sys/bus/pci/devices/0000:a0:00.0/config", "\xff\xff");
  EXPECT_EQ(must(loans.complete(rest)).find("GPU-0"), nullptr);
}

}  // namespace
}  // namespace sublet
