#include "control/catalog/image_fetcher.hpp"
#include "support/cloud.hpp"
#include "support/local_server.hpp"

namespace sublet {
namespace {

using protocol::ImageState;
using protocol::MachineImage;

class Images : public CloudTest {
 public:
  void SetUp() override {
    std::string disk(9 * kMiB, '\0');
    disk.replace(510, 2, "\x55\xAA").replace(8 * kMiB, 4, "tail");
    files.write("disk.raw", disk);
    make("qemu-img convert -O qcow2 disk.raw disk.qcow2");
    offer_vms(cloud, node);
    cloud.settle();
  }

  void make(const std::string& script) const {
    must(host::run({.arguments = {"sh", "-ec", script}, .folder = files.path()}));
  }
  void fetch() {
    control::catalog::ImageFetcher fetcher(cloud.database(), cloud.policy, cloud.sealer(),
                                           cloud.service().images);
    while (must(fetcher.attend_to_next({}))) {
    }
  }
  MachineImage add(const Party& owner, const std::string& file, protocol::NewImage request = {}) {
    const std::string path =
        owner.listener == api::Listener::tenant ? "/v1/images" : "/operator/v1/images";
    if (request.name.empty()) request.name = fmt::format("disk-{}", ++added);
    request.url = fmt::format("{}/{}?signature=secret", web.url(), file);
    request.user = "ubuntu";
    if (!request.checksum && !request.checksum_url)
      request.checksum = crypto::sha256_hex(host::read_file(files / file).value_or(""));
    const ImageId id = must(owner.send<MachineImage>("POST", path, request)).id;
    fetch();
    return owner.get<MachineImage>(fmt::format("{}/{}", path, id));
  }
  std::string why_refused(const std::string& file, protocol::NewImage request = {}) {
    return add(cloud.admin, file, std::move(request)).failure.value_or("it was taken");
  }
  Result<protocol::Lease> order(const Party& tenant, const std::string& image) {
    return cloud.place(
        tenant,
        {.offer = "vm", .gpus = Eighths::gpus(1), .image = image, .ssh_public_key = kPublicKey});
  }

  Scratch files;
  int added = 0;
  LocalServer web{[this](const net::Request& request) -> net::Response {
    const std::string name = request.target.substr(1, request.target.find('?') - 1);
    if (name == "moved") return {302, {{"location", "/disk.qcow2"}}};
    const auto file = host::read_file(files / name);
    return {file ? 200 : 404, {}, file.value_or("")};
  }};
};
ON_BOTH_DATABASES(Images);

TEST_P(Images, AreCheckedKeptAsPiecesAndGivenOnlyToTheirLeasesNodes) {
  make("sha512sum --binary disk.raw disk.qcow2 >SHA512SUMS");
  const MachineImage image =
      add(cloud.admin, "disk.qcow2", {.checksum_url = web.url() + "/SHA512SUMS"});
  EXPECT_EQ(image.state, ImageState::ready);
  EXPECT_EQ(image.source, web.url() + "/disk.qcow2");
  EXPECT_THAT(*image.checksum, testing::StartsWith("sha512:"));
  EXPECT_EQ(image.disk_bytes, 9 * kMiB);

  const std::string path = "/agent/v1/images/" + image.id.text();
  EXPECT_THAT(refusal(node.link("GET", path, "")), HasSubstr("404"));
  must(order(alice, image.name));
  const auto map = must(json::parse<protocol::ImageMap>(must(node.link("GET", path, ""))));
  ASSERT_THAT(map.pieces, SizeIs(2));
  const std::string last =
      must(node.link("GET", fmt::format("{}/piece?offset={}", path, map.pieces[1].offset), ""));
  EXPECT_EQ(last.substr(0, 4), "tail");
  EXPECT_EQ(crypto::sha256_hex(last), map.pieces[1].sha256);
  EXPECT_EQ(
      why_refused("moved",
                  {.checksum = crypto::sha256_hex(must(host::read_file(files / "disk.qcow2")))}),
      "it was taken");
}

TEST_P(Images, AreRefusedWithTheCause) {
  make(R"(qemu-img create -q -f qcow2 -F raw -b "$PWD/disk.raw" backed.qcow2
          qemu-img create -q -f qcow2 -o data_file=data.raw split.qcow2 1M
          qemu-img create -q -f qcow2 huge.qcow2 1T; qemu-img create -q -f qcow2 blank.qcow2 1M
          qemu-img convert -O vmdk disk.raw disk.vmdk; head -c 600 disk.qcow2 >cut.qcow2; : >empty; echo >SUMS)");
  EXPECT_THAT(why_refused("disk.qcow2", {.checksum = std::string(64, 'a')}),
              HasSubstr("and should be sha256:aaaa"));
  EXPECT_THAT(why_refused("backed.qcow2"), HasSubstr("it names a backing file"));
  EXPECT_THAT(why_refused("split.qcow2"), HasSubstr("it names a data file"));
  EXPECT_THAT(why_refused("huge.qcow2"), HasSubstr("its disk is over the limit of 100"));
  EXPECT_THAT(why_refused("blank.qcow2"), HasSubstr("no partition table"));
  EXPECT_THAT(why_refused("disk.vmdk"), HasSubstr("neither qcow2 nor a raw disk"));
  EXPECT_THAT(why_refused("cut.qcow2"),
              testing::AnyOf(HasSubstr("cannot read it"), HasSubstr("no partition table")));
  EXPECT_THAT(why_refused("empty"), HasSubstr("too short"));
  EXPECT_THAT(why_refused("absent"), AllOf(HasSubstr("404"), Not(HasSubstr("secret"))));
  EXPECT_THAT(why_refused("disk.raw", {.checksum_url = web.url() + "/SUMS"}),
              HasSubstr("does not name disk.raw"));
  EXPECT_THAT(refusal(order(alice, "disk-2")),
              HasSubstr("disk-2 was refused: it names a backing file"));
  cloud.policy.images.largest = {kMiB};
  EXPECT_THAT(why_refused("disk.raw"), HasSubstr("it is over the limit"));
}

TEST_P(Images, OfATenantAreItsOwnAndComeFromNoPrivateAddress) {
  EXPECT_THAT(*add(alice, "disk.raw").failure, HasSubstr("address is not allowed"));
  EXPECT_THAT(web.requests(), IsEmpty());
  cloud.policy.webhooks.allow = {must(IpRange::parse("127.0.0.1"))};
  const MachineImage own = add(alice, "disk.raw");
  EXPECT_THAT(refusal(order(bob, own.id.text())), HasSubstr("unknown_image"));
  EXPECT_THAT(refusal(alice.fetch("DELETE", "/v1/images/" + add(cloud.admin, "disk.raw").name)),
              HasSubstr("the operator's image"));
  const LeaseId lease = must(order(alice, own.name)).id;
  EXPECT_THAT(refusal(alice.fetch("DELETE", "/v1/images/" + own.name)),
              HasSubstr("in use by 1 machine"));
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  must(alice.fetch("DELETE", "/v1/images/" + own.name));
  fetch();
  EXPECT_FALSE(cloud.service().images.map_of(own.id));
}

TEST_P(Images, OfAFamilyGiveWayToTheNewestAndThenStopTakingOrders) {
  add(cloud.admin, "disk.raw", {.name = "base-1", .family = "base"});
  const LeaseId old = must(order(alice, "base")).id;
  cloud.run_for(1s);
  add(cloud.admin, "disk.raw", {.name = "base-2", .family = "base"});
  EXPECT_EQ(must(order(alice, "base")).image, "base-2");
  must(cloud.admin.send<MachineImage>("PUT", "/operator/v1/images/base-1/deprecation",
                                      protocol::Deprecation{cloud.clock.now() + 1min}));
  must(order(alice, "base-1"));
  cloud.run_for(1min);
  EXPECT_THAT(refusal(order(alice, "base-1")),
              AllOf(HasSubstr("image_deprecated"), HasSubstr("use base-2")));
  EXPECT_EQ(cloud.state(old), protocol::LeaseState::active);
}

TEST(Checksums, AreReadFromListsAsToolsAndEditorsWriteThem) {
  const std::string digits(64, 'b');
  for (const std::string& list :
       {digits + "  disk.img\n", "\xEF\xBB\xBF" + digits + " *disk.img\r\n",
        digits + "  ./disk.img", "# Signed\nSHA256 (disk.img) = " + std::string(64, 'B')})
    EXPECT_EQ(must(connectors::checksum_in(list, "disk.img")), "sha256:" + digits);
  EXPECT_FALSE(connectors::checksum_in(digits + "  other-disk.img", "disk.img"));
  EXPECT_FALSE(connectors::parse_checksum("md5:" + digits));
}

}  // namespace
}  // namespace sublet
