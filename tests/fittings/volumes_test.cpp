#include "fittings/depot.hpp"

namespace sublet {
namespace {

using protocol::CopyState;
using protocol::VolumeCopy;
using protocol::VolumeState;

class Volumes : public DepotTest {
 public:
  protocol::Volume create(const std::string& name = "data", int64_t gib = 100) {
    return must(
        alice.send<protocol::Volume>("POST", "/v1/volumes", protocol::NewVolume{name, gib * kGiB}));
  }
  static protocol::LeaseOrder with(const std::string& volume = "data", int gpus = 1) {
    protocol::LeaseOrder order = Cloud::order(gpus);
    order.volumes = {{volume}};
    return order;
  }
  // The node of a new volume that a lease has had.
  FakeNode& placed_volume(int64_t gib = 100) {
    create("data", gib);
    const LeaseId lease = cloud.launch(alice, with());
    FakeNode& home = node_of(lease);
    end(alice, lease);
    return home;
  }
  void fill(const FakeNode& home) {
    const std::string away = fmt::format("/operator/v1/nodes/{}", other_than(home).id);
    must(cloud.admin.fetch("PATCH", away, R"({"cordoned": true})"));
    cloud.launch(bob, Cloud::order(8));
    must(cloud.admin.fetch("PATCH", away, R"({"cordoned": false})"));
  }
  protocol::Volume volume(const std::string& name = "data") const {
    return alice.get<protocol::Volume>("/v1/volumes/" + name);
  }
  VolumeCopy copy(const std::string& kind) {
    const CopyId id = must(call<VolumeCopy>(alice, "POST", "/v1/volumes/data/" + kind)).id;
    cloud.settle();
    return alice.get<VolumeCopy>("/v1/copies/" + id.text());
  }
  std::vector<VolumeCopy> copies() const {
    return alice.get<protocol::Page<VolumeCopy>>("/v1/copies").items;
  }
  protocol::WipeReceipt receipt(const std::string& subject) const {
    return alice.get<protocol::Page<protocol::WipeReceipt>>("/v1/wipe-receipts?subject=" + subject)
        .items.at(0);
  }
  int64_t claimed_gib() {
    return must(cloud.database().read([](Tx& tx) {
             return tx.value<int64_t>("SELECT COALESCE(SUM(bytes), 0) FROM disk_claims");
           })) /
           kGiB;
  }
};
ON_BOTH_DATABASES(Volumes);

TEST_P(Volumes, RefuseWhatWouldLoseDataWithTheReason) {
  create();
  cloud.launch(alice, with());
  EXPECT_THAT(refused(alice, "PATCH", "/v1/volumes/data", R"({"size_bytes": 1073741824})"),
              HasSubstr("has 100 GiB, and a volume cannot shrink"));
  EXPECT_THAT(refused(alice, "DELETE", "/v1/volumes/data"), HasSubstr("volume_attached"));
  EXPECT_THAT(refusal(cloud.place(alice, with())), HasSubstr("volume_attached"));
  EXPECT_THAT(refusal(cloud.place(bob, with())), HasSubstr("you have no volume"));
  EXPECT_THAT(refused(alice, "POST", fmt::format("/v1/copies/{}/restore", copy("snapshots").id)),
              HasSubstr("stop it first"));
  EXPECT_THAT(refused(alice, "PATCH", "/v1/volumes/data", R"({"size_bytes": 5000000000000})"),
              HasSubstr("there is no room"));
  EXPECT_THAT(refused(alice, "POST", "/v1/volumes", R"({"name": "tiny", "size_bytes": -1})"),
              HasSubstr("use 64 MiB to"));
  EXPECT_THAT(
      refused(alice, "POST", "/v1/volumes", R"({"name": "vast", "size_bytes": 12000000000000})"),
      HasSubstr("quota_exceeded"));
  create("more");
  protocol::LeaseOrder order = with("more");
  for (const char* path :
       {"/", "data", "/a/../etc", "/a,b", "/a:b", "/proc/1", "/var", "/.sublet", "/a/"}) {
    order.volumes[0].path = path;
    EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("volumes[0]: path: ")) << path;
  }
  EXPECT_EQ(volume().state, VolumeState::ready);
}

TEST_P(Volumes, DrawALeaseOfAnySizeToTheirNode) {
  const FakeNode& home = placed_volume();
  const std::string key = home.volumes.kept.begin()->second.key;
  for (const int gpus : {8, 2}) {
    const LeaseId lease = cloud.launch(alice, with("data", gpus));
    EXPECT_EQ(cloud.lease(lease).node, home.id);
    end(alice, lease);
  }
  create("other");
  const FakeNode& own = node_of(cloud.launch(alice, with("other")));
  EXPECT_NE(own.volumes.kept.at(volume("other").id).key, key);
}

TEST_P(Volumes, FollowALeaseToAnotherNodeAndAreWipedFromTheOldOneOnlyThen) {
  FakeNode &home = placed_volume(), &away = other_than(home);
  fill(home);
  away.volumes.is_stuck = true;
  const LeaseId lease = must(cloud.place(alice, with())).id;
  cloud.run_until(cloud.clock.now() + 1h, 5min);
  EXPECT_EQ(cloud.state(lease), LeaseState::reserved);
  EXPECT_THAT(home.volumes.kept, SizeIs(1));
  EXPECT_EQ(claimed_gib(), 200);
  cloud.restart_server();
  away.volumes.is_stuck = false;
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_EQ(volume().node, away.id);
  EXPECT_THAT(home.volumes.kept, IsEmpty());
  EXPECT_THAT(copies(), IsEmpty());
  EXPECT_EQ(claimed_gib(), 100);
}

TEST_P(Volumes, StayWholeWhereTheyWereIfAMoveFails) {
  FakeNode& home = placed_volume();
  fill(home);
  for (bool* fault : {&home.volumes.fails_to_copy, &other_than(home).volumes.fails_to_restore}) {
    *fault = true;
    const LeaseId lease = must(cloud.place(alice, with())).id;
    cloud.settle();
    *fault = false;
    EXPECT_THAT(cloud.lease(lease).failure.value().detail,
                HasSubstr("is whole where it was: the store refused"));
    EXPECT_EQ(volume().state, VolumeState::ready);
    EXPECT_EQ(volume().node, home.id);
    EXPECT_THAT(home.volumes.kept, SizeIs(1));
    EXPECT_EQ(claimed_gib(), 100);
  }
  copy("snapshots");
  EXPECT_THAT(refusal(cloud.place(alice, with())), HasSubstr("its snapshots would be left behind"));
}

TEST_P(Volumes, GoBackIfTheNodeThatTheyAreMovingToFallsSilent) {
  FakeNode &home = placed_volume(), &away = other_than(home);
  fill(home);
  away.volumes.is_stuck = true;
  const LeaseId lease = must(cloud.place(alice, with())).id;
  cloud.settle();
  EXPECT_EQ(volume().node, away.id);
  away.powered = false;
  cloud.run_for(1min);
  cloud.keep_books();
  EXPECT_EQ(volume().node, home.id);
  EXPECT_EQ(copy("backups").state, CopyState::ready);
  away.powered = true;
  away.volumes.is_stuck = false;
  cloud.run_for(1min);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST_P(Volumes, ThatLoseBothNodesInAMoveComeBackFromTheBackupThatCarriedThem) {
  FakeNode &home = placed_volume(), &away = other_than(home);
  fill(home);
  away.volumes.is_stuck = true;
  must(cloud.place(alice, with()));
  cloud.settle();
  home.powered = false;
  cloud.run_for(1min);
  must(cloud.admin.fetch("DELETE", fmt::format("/operator/v1/nodes/{}?force=true", home.id)));
  away.volumes = {.fails_to_restore = true};
  cloud.settle();
  EXPECT_EQ(volume().state, VolumeState::failed);
  away.volumes = {};
  must(alice.send<protocol::Volume>(
      "POST", "/v1/volumes", protocol::NewVolume{.name = "again", .from = copies().at(0).id}));
  cloud.launch(alice, with("again"));
  must(alice.fetch("DELETE", "/v1/copies/" + copies().at(0).id.text()));
  cloud.settle();
  EXPECT_THAT(copies(), IsEmpty());
  EXPECT_EQ(volume().state, VolumeState::failed);
}

TEST_P(Volumes, AreNotRolledBackPastACopyThatIsStillToBeMade) {
  placed_volume();
  const std::string restore = fmt::format("/v1/copies/{}/restore", copy("snapshots").id);
  must(call<VolumeCopy>(alice, "POST", "/v1/volumes/data/backups"));
  EXPECT_EQ(claimed_gib(), 201);
  EXPECT_THAT(refused(alice, "POST", restore), HasSubstr("is still being made"));
  cloud.settle();
  EXPECT_EQ(claimed_gib(), 101);
  must(alice.fetch("POST", restore, "{}"));
  must(alice.fetch("DELETE", "/v1/volumes/data"));
}

TEST_P(Volumes, ThatTakeMostOfTheFreeDiskCanComeToAStoppedLease) {
  const LeaseId lease = cloud.launch(alice);
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  create("data", 1000);
  must(alice.send<protocol::Lease>("PUT", fmt::format("/v1/leases/{}/volumes", lease),
                                   protocol::LeaseVolumes{{{"data"}}}));
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST_P(Volumes, AreNotBilledDuringASuspension) {
  set_price(protocol::ServiceKind::block_volumes, "7.30");
  placed_volume();
  const auto an_hour_and = [&](const char* action, const char* body) {
    cloud.run_until(cloud.clock.now() + 1h, 15min);
    must(cloud.admin.fetch("POST", fmt::format("/operator/v1/organisations/alice/{}", action),
                           body));
  };
  an_hour_and("suspend", R"({"reason": "Spam"})");
  an_hour_and("resume", "{}");
  EXPECT_EQ(invoiced(alice).at("block volumes: storage"), "1.00");
}

TEST_P(Volumes, ThatFillANodesDiskStopPlacementsThereUntilTheyAreWiped) {
  FakeNode& home = placed_volume(1540);
  must(cloud.admin.fetch("PATCH", fmt::format("/operator/v1/nodes/{}", other_than(home).id),
                         R"({"cordoned": true})"));
  home.volumes.fails_to_wipe = true;
  must(alice.fetch("DELETE", "/v1/volumes/data"));
  cloud.settle();
  EXPECT_EQ(receipt("data").result, protocol::WipeResult::failed);
  EXPECT_THAT(refusal(cloud.place(bob, Cloud::order(2))), HasSubstr("too little free disk"));
  home.volumes.fails_to_wipe = false;
  cloud.settle();
  EXPECT_EQ(receipt("data").result, protocol::WipeResult::erased);
  EXPECT_EQ(receipt("data").erasures.back().thing, "Its encryption key");
  cloud.launch(bob, Cloud::order(2));
}

TEST_P(Volumes, AreBilledWhileTheirNodeReports) {
  // 0.01 a GiB-hour.
  set_price(protocol::ServiceKind::block_volumes, "7.30");
  set_price(protocol::ServiceKind::snapshots, "730");
  create("unplaced");
  FakeNode& home = placed_volume();
  const auto pass = [&](Duration span) { cloud.run_until(cloud.clock.now() + span, 15min); };
  pass(2h);
  home.powered = false;
  pass(3h - 15min);
  home.powered = true;
  cloud.settle();
  copy("snapshots");
  must(alice.fetch("PATCH", "/v1/volumes/data", json::print(protocol::VolumeChange{200 * kGiB})));
  pass(1h);
  must(alice.fetch("DELETE", "/v1/volumes/data"));
  pass(1h);
  const auto lines = invoiced(alice);
  EXPECT_EQ(lines.at("block volumes: storage"), "4.00");
  EXPECT_EQ(lines.at("volume snapshots: storage"), "1.00");
  EXPECT_THAT(refused(cloud.add_tenant("carol", "0"), "POST", "/v1/volumes",
                      R"({"name": "a", "size_bytes": 100000000})"),
              HasSubstr("insufficient_credit"));
}

TEST_P(Volumes, KeepTheirLatestScheduledBackupsAndAllOfThemAfterAFailure) {
  FakeNode& home = placed_volume();
  cloud.add_person(alice, "owner@example.com", {protocol::Role::owner});
  const CopyId asked = copy("backups").id;
  must(alice.fetch("PATCH", "/v1/volumes/data", R"({"backups": {"every": "1h", "keep": 2}})"));
  cloud.run_until(cloud.clock.now() + 5h, 1h);
  cloud.settle();
  const std::vector<VolumeCopy> kept = copies();
  ASSERT_THAT(kept, SizeIs(3));
  EXPECT_EQ(kept[0].id, asked);
  EXPECT_EQ(kept[2].created_at, cloud.clock.now());
  home.volumes.fails_to_copy = true;
  cloud.run_until(cloud.clock.now() + 3h, 1h);
  cloud.settle();
  EXPECT_THAT(copies(), SizeIs(4));
  EXPECT_EQ(std::ranges::count(copies(), CopyState::ready, &VolumeCopy::state), 3);
  EXPECT_THAT(cloud.mail_to("owner@example.com").back().subject,
              HasSubstr("A backup of volume data failed"));
}

TEST_P(Volumes, OfALostNodeComeBackFromABackupOnAnother) {
  FakeNode& home = placed_volume();
  const CopyId backup = copy("backups").id;
  home.powered = false;
  cloud.run_for(1min);
  const std::string path = fmt::format("/operator/v1/nodes/{}", home.id);
  EXPECT_THAT(refused(cloud.admin, "DELETE", path), HasSubstr("still has 1 block volume"));
  EXPECT_THAT(refusal(cloud.place(alice, with())), HasSubstr("restore a backup as a new volume"));
  must(cloud.admin.fetch("DELETE", path + "?force=true"));
  EXPECT_EQ(volume().state, VolumeState::lost);
  EXPECT_EQ(receipt("data").result, protocol::WipeResult::unconfirmed);

  EXPECT_THAT(refusal(bob.send<protocol::Volume>(
                  "POST", "/v1/volumes", protocol::NewVolume{.name = "stolen", .from = backup})),
              HasSubstr("404"));
  must(alice.send<protocol::Volume>("POST", "/v1/volumes",
                                    protocol::NewVolume{.name = "again", .from = backup}));
  EXPECT_THAT(refused(alice, "DELETE", "/v1/copies/" + backup.text()),
              HasSubstr("still to be filled"));
  cloud.launch(alice, with("again"));
  must(alice.fetch("DELETE", "/v1/copies/" + backup.text()));
  cloud.keep_books();
  cloud.settle();
  EXPECT_THAT(copies(), IsEmpty());
}

TEST_P(Volumes, ChangeOnlyWhileTheirLeaseIsStopped) {
  create();
  const LeaseId lease = cloud.launch(alice);
  const std::string path = fmt::format("/v1/leases/{}/volumes", lease),
                    body = R"({"volumes": [{"volume": "data", "path": "/data"}]})";
  EXPECT_THAT(refused(alice, "PUT", path, body), HasSubstr("only once it has stopped"));
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  must(alice.fetch("PUT", path, body));
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  EXPECT_EQ(node_of(lease).desired.workloads.at(0).pod->volumes.at(0).path, "/data");
  EXPECT_EQ(volume().node, cloud.lease(lease).node);
}

TEST_P(Volumes, ThatAreSharedGoToManyLeasesAndOutliveTheNodeThatMadeThem) {
  must(alice.fetch("POST", "/v1/volumes",
                   R"({"name": "data", "class": "shared", "size_bytes": 1000000000})"));
  protocol::LeaseOrder cluster = with("data", 4);
  cluster.nodes = 2;
  const LeaseId both = cloud.launch(alice, cluster), single = cloud.launch(alice, with());
  EXPECT_THAT(volume().leases, SizeIs(3));
  EXPECT_EQ(claimed_gib(), 0);
  end(alice, both);
  end(alice, single);
  (node.volumes.kept.empty() ? second : node).powered = false;
  cloud.run_for(1min);
  must(alice.fetch("DELETE", "/v1/volumes/data"));
  cloud.keep_books();
  cloud.settle();
  EXPECT_EQ(volume().state, VolumeState::wiped);
}

}  // namespace
}  // namespace sublet
