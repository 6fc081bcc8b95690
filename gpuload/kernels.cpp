// Runs kernels of known duration.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "commands.hpp"
#include "driver.hpp"

namespace gpuload {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Spins for `span` nanoseconds of its own time. A jump in the timer means that another process had
// the card, and does not count.
constexpr const char* kProgram = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry spin(.param .u64 span) {
  .reg .s64 %left, %before, %now, %step;
  .reg .pred %holds;
  ld.param.s64 %left, [span];
  mov.u64 %before, %globaltimer;
again:
  mov.u64 %now, %globaltimer;
  sub.s64 %step, %now, %before;
  mov.s64 %before, %now;
  setp.lt.s64 %holds, %step, 100000;
  @%holds sub.s64 %left, %left, %step;
  setp.gt.s64 %holds, %left, 0;
  @%holds bra again;
  ret;
})";

class Spinner {
 public:
  Spinner() : stream_(start()) {
    Handle module = nullptr;
    api::cuModuleLoadData(&module, static_cast<const void*>(kProgram));
    api::cuModuleGetFunction(&function_, module, "spin");
  }

  void launch(int64_t nanoseconds) const {
    void* parameter = &nanoseconds;
    api::cuLaunchKernel(function_, 1U, 1U, 1U, 1U, 1U, 1U, 0U, stream_, &parameter, nullptr);
  }

  Handle make_graph(int64_t nanoseconds, int64_t kernels) const {
    Handle graph = nullptr, executable = nullptr;
    api::cuStreamBeginCapture_v2(stream_, 0U);
    for (int64_t i = 0; i < kernels; ++i) launch(nanoseconds);
    api::cuStreamEndCapture(stream_, &graph);
    api::cuGraphInstantiateWithFlags(&executable, graph, 0ULL);
    return executable;
  }

  void launch_graph(Handle graph) const { api::cuGraphLaunch(graph, stream_); }
  void finish() const { api::cuStreamSynchronize(stream_); }

 private:
  Handle stream_;
  Handle function_ = nullptr;
};

}  // namespace

void spin(const Options& options) {
  const Spinner spinner;
  std::vector<Handle> graphs;
  for (const int64_t us : options.kernel_us) {
    if (options.graph_kernels > 0)
      graphs.push_back(spinner.make_graph(1000 * us, options.graph_kernels));
  }
  const auto end = Clock::now() + std::chrono::seconds(options.seconds);
  int64_t busy_us = 0;
  size_t next = 0;
  do {
    for (const int64_t enough = busy_us + 1000 * options.step_ms; busy_us < enough;
         next = (next + 1) % options.kernel_us.size()) {
      graphs.empty() ? spinner.launch(1000 * options.kernel_us[next])
                     : spinner.launch_graph(graphs[next]);
      busy_us += options.kernel_us[next] * std::max<int64_t>(options.graph_kernels, 1);
    }
    spinner.finish();
    std::printf("{\"at_us\": %ld, \"busy_us\": %ld}\n", Clock::now().time_since_epoch() / 1us,
                busy_us);
    std::this_thread::sleep_for(1ms * options.rest_ms);
  } while (Clock::now() < end);
}

// The median over batches, each short enough not to fill the driver's queue.
void time_launches() {
  constexpr int kBatch = 500;
  const Spinner spinner;
  std::vector<int64_t> batches(1001);
  for (int64_t& nanoseconds : batches) {
    const auto began = Clock::now();
    for (int i = 0; i < kBatch; ++i) spinner.launch(0);
    nanoseconds = (Clock::now() - began) / 1ns;
    spinner.finish();
  }
  std::ranges::sort(batches);
  std::printf("{\"launch_ns\": %ld}\n", batches[batches.size() / 2] / kBatch);
}

}  // namespace gpuload
