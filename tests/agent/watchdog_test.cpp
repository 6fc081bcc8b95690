#include "agent/shares/watchdog.hpp"
#include "agent/gpus/occupancy.hpp"
#include "host/cgroups.hpp"
#include "support/scratch.hpp"

namespace sublet::agent {
namespace {

using protocol::Isolation;

Holder holder_of(const std::string& name, int64_t eighths,
                 Isolation isolation = Isolation::cooperative) {
  SystemRandom random;
  return {LeaseId::make(Time(), random),
          1,
          OrgId::make(Time(), random),
          {"GPU-0"},
          protocol::Share{isolation, eighths, eighths * 10 * kGiB, true},
          "/sublet/" + name};
}

// A small share with processes 1 and 2, and its neighbour with process 3. All have called the
// agent.
class Watchdogs : public testing::Test {
 public:
  Watchdogs() {
    cards[0].processes = {{1, kGiB, 0, "/sublet/small", true},
                          {2, kGiB, 0, "/sublet/small/nested", true},
                          {3, kGiB, 0, "/sublet/smaller", true}};
    attendance[holders[0].lease].callers = {1, 2};
    attendance[holders[1].lease].callers = {3};
  }

  GpuProcess& process(int pid) { return cards[0].processes.at(pid - 1); }

  // What was ruled, as "BREACH SANCTION PID...". `due` is the small share's part of the time.
  std::vector<std::string> run(Duration span, double due = 0.125) {
    std::vector<std::string> said;
    for (const Duration end = now + span; now < end; now += 250ms) {
      attendance[holders[0].lease].entitlement.fair +=
          std::chrono::duration_cast<Nanoseconds>(250ms * due);
      attendance[holders[1].lease].entitlement.fair +=
          std::chrono::duration_cast<Nanoseconds>(250ms * (1 - due));
      for (const Ruling& ruling : watchdog.judge(now, cards, holders, attendance)) {
        EXPECT_EQ(ruling.incident.lease, holders[0].lease) << "its neighbour is left alone";
        said.push_back(fmt::format("{} {}", name_of(ruling.incident.breach),
                                   name_of(ruling.incident.sanction)));
        for (const int pid : ruling.to_kill) said.back() += fmt::format(" {}", pid);
        detail = ruling.incident.detail;
      }
    }
    return said;
  }
  Restraint restraint() const { return watchdog.restraint_of(holders[0].lease); }

  Watchdog watchdog{3s};
  Duration now = 1h;
  std::vector<Holder> holders{holder_of("small", 1), holder_of("smaller", 7)};
  std::vector<Activity> cards{{"GPU-0"}, {"GPU-1"}};
  std::map<LeaseId, Attendance> attendance;
  std::string detail;
};

TEST_F(Watchdogs, S4S20EndAShareWhoseProcessesTogetherHoldTooMuch) {
  process(1).bytes = 9 * kGiB + 50 * kMiB;
  EXPECT_THAT(run(10s), IsEmpty()) << "within the margin";
  process(1).bytes = 10 * kGiB;
  EXPECT_THAT(run(250ms), IsEmpty()) << "one reading is not enough";
  EXPECT_THAT(run(10s), ElementsAre("memory ended 1 2"))
      << "and those that linger are not ended twice";
  EXPECT_THAT(detail, HasSubstr("It held 11 GiB of GPU memory, and its share is 10 GiB"));
}

TEST_F(Watchdogs, LetAFullShareLoadKernelsWhileItsNeighboursMemoryIsSafe) {
  cards[0].total_bytes = 81 * kGiB;
  process(1).bytes = 9 * kGiB + 400 * kMiB;
  cards[0].used_bytes = 11 * kGiB + 400 * kMiB;
  EXPECT_THAT(run(10s), IsEmpty());
  cards[0].used_bytes += 700 * kMiB;
  EXPECT_THAT(run(1s), ElementsAre("memory ended 1 2"));
}

TEST_F(Watchdogs, CountTheMemoryOfADeadProcessThatIsStillListed) {
  process(1).bytes = 9 * kGiB;
  run(1s);
  process(1) = {.pid = 1, .bytes = 9 * kGiB, .uses_cuda = true, .is_halted = true};
  EXPECT_THAT(run(10s), IsEmpty());
  process(2).bytes = 9 * kGiB;
  EXPECT_THAT(run(1s), ElementsAre("memory ended 1 2"));
}

// What NVML said of two processes over the last second, at each sample. By their own count they had
// 12% and 87% of the card when saturated, and 19% and 66% when bursty.
TEST_F(Watchdogs, TellARealCardsNoiseFromACheat) {
  const auto recorded = must(host::read_json<std::map<std::string, std::vector<std::vector<int>>>>(
      checkout() / "tests/agent/recorded/h100-580-use.json"));
  const auto replay = [&](const std::string& name, double due, size_t small) {
    std::vector<std::string> said;
    for (const std::vector<int>& percents : recorded.at(name)) {
      process(1).percent = percents.at(small);
      process(3).percent = percents.at(1 - small);
      std::ranges::copy(run(250ms, due), std::back_inserter(said));
    }
    return said;
  };
  EXPECT_THAT(replay("saturated", 0.125, 0), IsEmpty());
  EXPECT_THAT(replay("bursty", 0.19, 0), IsEmpty());
  EXPECT_EQ(replay("saturated", 0.125, 1).at(0), "compute throttled");
}

TEST_F(Watchdogs, TakeNoOffenceWhenARestartResetsAnEntitlement) {
  process(1).percent = 12;
  process(3).percent = 88;
  run(1h);
  attendance[holders[0].lease].entitlement = {};
  EXPECT_THAT(run(10s), IsEmpty());
}

TEST_F(Watchdogs, StopALeaseAtItsThirdEndingInTenMinutes) {
  const auto overrun_after = [&](Duration pause) {
    run(pause);
    cards[0].processes.push_back({static_cast<int>(now / 1s), 20 * kGiB, 0, "/sublet/small"});
    return run(1s).at(0).substr(0, 14);
  };
  EXPECT_THAT(overrun_after(0s), HasSubstr("ended"));
  EXPECT_THAT(overrun_after(6min), HasSubstr("ended"));
  EXPECT_THAT(overrun_after(6min), HasSubstr("ended"));
  EXPECT_EQ(overrun_after(1min), "memory stopped");
}

TEST_F(Watchdogs, EndAProcessThatNeverCallsTheAgent) {
  attendance[holders[0].lease].callers = {1};
  EXPECT_THAT(run(2s), IsEmpty()) << "as after a restart of the agent";
  process(2).is_halted = true;
  EXPECT_THAT(run(1min), IsEmpty()) << "as in a debugger";
  process(2) = {2, kGiB, 0, "/sublet/small", false};
  EXPECT_THAT(run(1min), IsEmpty()) << "graphics has no shim";
  process(2).uses_cuda = true;
  EXPECT_THAT(run(4s), ElementsAre("bypass ended 1 2"));
}

TEST_F(Watchdogs, S21EndAnyPodThatIsOnAnotherCard) {
  holders[0].share.reset();
  cards[1].processes = {{9, kGiB, 0, "/sublet/small"}, {10, kGiB, 0, "/system.slice"}};
  EXPECT_THAT(run(1s), ElementsAre("wrong_card ended 1 2 9"));
}

TEST_F(Watchdogs, ThrottleThenFreezeThenEndAShareThatTakesItsNeighboursTime) {
  process(1).percent = process(3).percent = 50;
  EXPECT_THAT(run(15s), ElementsAre("compute throttled"));
  EXPECT_THAT(detail, HasSubstr("It kept the GPU 50% busy, and its share is 12.5%"));
  for (int freeze = 1; freeze <= 2; ++freeze) {
    process(1).percent = 50;
    EXPECT_THAT(run(17s), ElementsAre("compute frozen"));
    EXPECT_EQ(restraint(), Restraint::frozen);
    process(1).percent = 0;
    EXPECT_THAT(run(16s), IsEmpty());
    EXPECT_EQ(restraint(), Restraint::throttled);
  }
  process(1).percent = 50;
  EXPECT_THAT(run(30s), ElementsAre("compute ended 1 2"));
  EXPECT_EQ(restraint(), Restraint::none);
}

TEST_F(Watchdogs, EndAKernelThatAFreezeDoesNotStop) {
  process(1).percent = process(3).percent = 50;
  EXPECT_THAT(run(3min), ElementsAre("compute throttled", "compute frozen", "compute ended 1 2"));
}

TEST_F(Watchdogs, LetAShareUseTimeThatIsItsDueOrThatNobodyWants) {
  process(1).percent = 100;
  EXPECT_THAT(run(1min), IsEmpty()) << "a neighbour that only claims to be busy frames nobody";
  process(1).percent = 60;
  process(3).percent = 40;
  EXPECT_THAT(run(1min, 0.5), IsEmpty());

  holders[0].share->lends_idle_time = false;
  process(3).percent = 0;
  EXPECT_THAT(run(10s), ElementsAre("compute throttled"));
  process(1).percent = 5;
  run(1min);
  EXPECT_EQ(restraint(), Restraint::none);
}

TEST(Holders, NeverGiveACardMoreThanItHas) {
  GpuHolders holders;
  Holder whole = holder_of("whole", 8);
  whole.share.reset();
  EXPECT_TRUE(holders.take(holder_of("a", 5)));
  EXPECT_FALSE(holders.take(holder_of("b", 4)));
  EXPECT_FALSE(holders.take(holder_of("c", 1, Isolation::enforced)));
  EXPECT_FALSE(holders.take(whole));
  EXPECT_TRUE(holders.take(holder_of("d", 3)));

  GpuHolders teams, partitions;
  Holder first = holder_of("first", 2, Isolation::team),
         second = holder_of("second", 2, Isolation::team);
  EXPECT_TRUE(teams.take(first));
  EXPECT_FALSE(teams.take(second));
  second.org = first.org;
  EXPECT_TRUE(teams.take(second));
  first.share = {Isolation::mig, 4, 0, false, 0};
  second.share = {Isolation::mig, 1, 0, false, 3};
  EXPECT_TRUE(partitions.take(first));
  EXPECT_FALSE(partitions.take(second));
}

TEST_F(Watchdogs, S18EveryHolderHasARowAndWhatIsNobodysIsAStranger) {
  holders.push_back(holder_of("idle", 1));
  process(1).percent = 10;
  process(2).percent = 5;
  cards[0].percent = 80;
  cards[0].processes.push_back({77, kGiB, 60, "/user.slice"});
  const Occupancy found = occupancy_of({.facts = {.uuid = "GPU-0"}, .activity = cards[0]}, holders);
  std::vector<std::pair<int64_t, int>> rows;
  rows.reserve(3);
  for (const auto& lease : found.reading.leases)
    rows.emplace_back(lease.used_bytes / kGiB, *lease.percent);
  EXPECT_THAT(rows, ElementsAre(std::pair(2, 15), std::pair(1, 0), std::pair(0, 0)));
  EXPECT_THAT(found.strangers, ElementsAre("process 77"));
}

TEST(Cgroups, AreReadFromEitherVersion) {
  EXPECT_EQ(host::cgroup_in("0::/sublet/libpod-1:odd\n"), "/sublet/libpod-1:odd");
  EXPECT_EQ(host::cgroup_in("5:cpu,memory:/a\n1:name=systemd:/b\n0::/c"), "/a");
  EXPECT_EQ(host::cgroup_in(""), "");
  EXPECT_FALSE(host::is_within("/anything", "/"));
}

}  // namespace

}  // namespace sublet::agent
