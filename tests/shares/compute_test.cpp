// Turns on a card, through the real shim and arbiter. A slow machine can only make a tenant do
// less, so these assert ceilings and progress. How close shares come is for ./dev bench shares.
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <future>
#include <random>

#include "shares/on_a_card.hpp"

namespace sublet {
namespace {

using namespace cuda;
using Compute = OnACard;

host::Descriptor call_agent(const agent::Surroundings& share) {
  sockaddr_un address{.sun_family = AF_UNIX};
  (share.libraries / "share/agent").native().copy(address.sun_path, sizeof address.sun_path - 1);
  host::Descriptor link(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  EXPECT_EQ(connect(link.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  return link;
}

TEST_F(Compute, S2EveryKindOfLaunchWaitsForTheTurn) {
  const agent::Surroundings own = share(1, false);
  enter(own);
  Handle graph = nullptr, executable = nullptr;
  OK(cuStreamBeginCapture_v2, stream, 0);
  EXPECT_EQ(launch(100us, stream), kSuccess);
  OK(cuStreamEndCapture, stream, &graph);
  OK(cuGraphInstantiateWithFlags, &executable, graph, 0);
  int64_t span = 1000;
  void* parameter = &span;
  const LaunchConfig config{{1, 1, 1}, {1, 1, 1}, 0, stream};
  KernelLaunch one{kernel, {1, 1, 1}, {1, 1, 1}, 0, stream, &parameter};

  // The simulated driver lacks the last four, but they wait like the others before it says so.
  const std::vector<std::function<Status()>> launches{
      [&] { return CU(cuGraphLaunch, executable, stream); },
      [&] { return CU(cuGraphLaunch_ptsz, executable, nullptr); },
      [&] { return launch(1us, stream); },
      [&] {
        return CU(cuLaunchKernel_ptsz, kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &parameter, nullptr);
      },
      [&] { return CU(cuLaunchKernelEx, &config, kernel, &parameter, nullptr); },
      [&] { return CU(cuLaunchKernelEx_ptsz, &config, kernel, &parameter, nullptr); },
      [&] {
        return CU(cuLaunchCooperativeKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, &parameter);
      },
      [&] {
        return CU(cuLaunchCooperativeKernel_ptsz, kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, &parameter);
      },
      [&] { return CU(cuLaunchCooperativeKernelMultiDevice, &one, 1, 0); },
      [&] { return CU(cuLaunch, kernel); },
      [&] { return CU(cuLaunchGrid, kernel, 1, 1); },
      [&] { return CU(cuLaunchGridAsync, kernel, 1, 1, stream); }};
  // It has never had the turn, and now cannot get it.
  rig.arbiter->restrain(lease_of(own), agent::Restraint::frozen);
  std::vector<std::future<Status>> outcomes;
  outcomes.reserve(launches.size());
  for (const auto& each : launches)
    outcomes.push_back(
        std::async(std::launch::async, [&] { return CU(cuCtxSetCurrent, context) | each(); }));
  std::this_thread::sleep_for(300ms);
  for (size_t i = 0; i < outcomes.size(); ++i)
    EXPECT_EQ(outcomes[i].wait_for(0s), std::future_status::timeout) << i;
  rig.arbiter->restrain(lease_of(own), agent::Restraint::none);
  for (size_t i = 0; i < outcomes.size(); ++i)
    EXPECT_EQ(outcomes[i].get(), i < 8 ? kSuccess : kNotSupported) << i;
}

TEST_F(Compute, S2S10ACapHoldsForGraphsAndKernelsOfAnyLengthOnAnyCard) {
  std::list<agent::Load> loads;
  for (const host::Arguments& work : {host::Arguments{"--kernel-us", "50", "--graph", "100"},
                                      {"--kernel-us", "50"},
                                      {"--kernel-us", "20000"}}) {
    host::Arguments arguments{"spin", "--seconds", "600"};
    arguments.insert(arguments.end(), work.begin(), work.end());
    loads.push_back(must(share(1, false).start(arguments)));
  }
  // Uncapped, each would have a third.
  EXPECT_THAT(must(agent::measure_parts(loads, 4s)),
              testing::Each(AllOf(testing::Gt(0), testing::Lt(20))));
}

TEST_F(Compute, AProcessThatIsAloneQueuesWorkFreelyButStillShowsThatItIsBusy) {
  const agent::Surroundings own = share(1), other = share(4);
  enter(own);
  // Paced, the fifth of these could not begin for a minute.
  for (int i = 0; i < 50; ++i) ASSERT_EQ(launch(60s, stream), kSuccess);

  // Its neighbour is paced for as long as that lasts, and is not given the card as if it were idle.
  const host::Descriptor link = call_agent(other);
  protocol::share::Message message{.activity = protocol::share::kWaiting};
  ASSERT_EQ(send(link.get(), &message, sizeof message, 0), sizeof message);
  std::vector<protocol::share::Grant> grants;
  eventually(
      [&] {
        while (recv(link.get(), &message, sizeof message, MSG_DONTWAIT) > 0)
          grants.push_back(message.grant);
        return std::ranges::count(grants, protocol::share::Grant::go) > 0;
      },
      "the neighbour's turn");
  std::this_thread::sleep_for(1s);
  while (recv(link.get(), &message, sizeof message, MSG_DONTWAIT) > 0)
    grants.push_back(message.grant);
  EXPECT_THAT(grants, Not(Contains(protocol::share::Grant::free)));
}

TEST_F(Compute, PacingSpoilsNoCaptureAndOutlivesContexts) {
  enter(share(4, false));
  for (int round = 0; round < 3; ++round) {
    Handle other = nullptr, graph = nullptr;
    OK(cuStreamCreate, &other, 1);
    EXPECT_EQ(launch(30ms, other), kSuccess);
    // The shim's thread is asking after that kernel all through this.
    OK(cuStreamBeginCapture_v2, stream, 0);
    for (int i = 0; i < 1000; ++i) ASSERT_EQ(launch(1s, stream), kSuccess);
    std::this_thread::sleep_for(10ms);
    OK(cuStreamEndCapture, stream, &graph);
    // The simulated driver aborts if an event is used after its context has gone.
    EXPECT_EQ(launch(30ms, other), kSuccess);
    OK(cuDevicePrimaryCtxReset_v2, 0);
    open_context();
  }
}

TEST_F(Compute, ALaunchThatMayUnblockAnotherStreamIsLetThrough) {
  enter(share(1, false));
  Handle other = nullptr;
  OK(cuStreamCreate, &other, 1);
  EXPECT_EQ(launch(1h, stream), kSuccess);
  // By now it is in debt, and stays so for as long as that kernel runs.
  std::this_thread::sleep_for(300ms);
  EXPECT_EQ(launch(1us, other), kSuccess);
}

TEST_F(Compute, ANeighbourThatIsStoppedKilledOrEndlessBlocksNobody) {
  agent::Load honest = must(share(1).start({"spin", "--seconds", "600"}));
  const agent::Surroundings other = share(7);
  for (const int signal : {SIGSTOP, SIGKILL}) {
    agent::Load load = must(other.start({"spin", "--seconds", "600", "--kernel-us", "50"}));
    must(load.latest_line());
    load.child().signal(signal);
    expect_progress(honest);
  }
  const agent::Load endless = must(other.start({"spin", "--kernel-us", "600000000"}));
  eventually([&] { return activity().processes.size() == 2; }, "the endless kernel");
  expect_progress(honest);
}

TEST_F(Compute, GarbageOnTheSocketCostsOnlyItsSenderItsLink) {
  agent::Load honest = must(share(1).start({"spin", "--seconds", "600"}));
  const agent::Surroundings other = share(7);
  const auto callers = [&] { return rig.arbiter->attendance().at(lease_of(other)).callers; };
  for (const std::string& garbage : {std::string(), std::string("GET / HTTP/1.1\r\n"),
                                     std::string(8, '\xFF'), std::string(100'000, 'x')}) {
    const host::Descriptor link = call_agent(other);
    eventually([&] { return !callers().empty(); }, "the call");
    EXPECT_EQ(send(link.get(), garbage.data(), garbage.size(), MSG_NOSIGNAL), garbage.size());
    eventually([&] { return callers().empty(); }, "the link closed");
  }

  // One floods the agent and never reads, and others use up the share's own places.
  std::vector<host::Descriptor> links(100);
  for (host::Descriptor& link : links) link = call_agent(other);
  const std::jthread flood([&](const std::stop_token& stop) {
    for (uint8_t activity = 0; !stop.stop_requested(); ++activity) {
      const protocol::share::Message message{.activity = activity};
      if (send(links[0].get(), &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
        std::this_thread::sleep_for(1ms);
    }
  });
  expect_progress(honest);
}

TEST_F(Compute, WorkGoesOnThroughARestartOfTheAgentAndIsPacedAgain) {
  std::list<agent::Load> loads;
  const agent::Surroundings own = share(1, false);
  agent::Load& load = loads.emplace_back(must(own.start({"spin", "--seconds", "600"})));
  must(load.latest_line());
  rig.arbiter->restrain(lease_of(own), agent::Restraint::frozen);
  rig.stop_arbiter();
  expect_progress(load);
  must(rig.start_arbiter());
  eventually([&] { return !rig.arbiter->attendance().at(lease_of(own)).callers.empty(); },
             "the process call again");
  EXPECT_LT(must(agent::measure_parts(loads, 2s)).front(), 25);
}

TEST_F(Compute, TheSimulatedCardSlicesItsTimeAndKeepsItsEvents) {
  enter(rig.bare);
  std::array<Handle, 2> events{};
  for (Handle& event : events) OK(cuEventCreate, &event, 0);
  const auto time_a_kernel = [&] {
    float milliseconds = 0;
    OK(cuEventRecord, events[0], stream);
    EXPECT_EQ(launch(200ms, stream), kSuccess);
    OK(cuEventRecord, events[1], stream);
    OK(cuEventSynchronize, events[1]);
    OK(cuEventElapsedTime, &milliseconds, events[0], events[1]);
    return milliseconds;
  };
  EXPECT_GE(time_a_kernel(), 200);
  const agent::Load rival = must(rig.bare.start({"spin", "--kernel-us", "600000000"}));
  eventually([&] { return activity().percent == 100; }, "the rival's kernel");
  EXPECT_GE(time_a_kernel(), 395);
}

}  // namespace

}  // namespace sublet
