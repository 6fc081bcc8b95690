// Loads a card and checks its answers: a memory pattern, a timed copy and a burn.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "commands.hpp"
#include "driver.hpp"

namespace gpuload {
namespace {

// Word N of the pattern is N times an odd number, XOR a seed, so an address line that is stuck
// shows too. The burn iterates the logistic map, in which one wrong bit changes all that follows.
constexpr const char* kTests = R"(
.version 6.0
.target sm_50
.address_size 64

.func (.reg .u64 index) first() {
  .reg .u32 %block, %size, %thread;
  mov.u32 %block, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %thread, %block, %size, %thread;
  cvt.u64.u32 index, %thread;
  ret;
}

.func (.reg .u64 count) threads() {
  .reg .u32 %blocks, %size;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %size, %ntid.x;
  mul.wide.u32 count, %blocks, %size;
  ret;
}

.visible .entry fill(.param .u64 words, .param .u64 memory, .param .u32 seed) {
  .reg .u64 %words, %memory, %index, %stride, %address;
  .reg .u32 %seed, %value;
  .reg .pred %done;
  ld.param.u64 %words, [words];
  ld.param.u64 %memory, [memory];
  ld.param.u32 %seed, [seed];
  call (%index), first;
  call (%stride), threads;
again:
  setp.ge.u64 %done, %index, %words;
  @%done ret;
  cvt.u32.u64 %value, %index;
  mul.lo.u32 %value, %value, 2654435761;
  xor.b32 %value, %value, %seed;
  mad.lo.u64 %address, %index, 4, %memory;
  st.global.u32 [%address], %value;
  add.u64 %index, %index, %stride;
  bra again;
}

.visible .entry check(.param .u64 words, .param .u64 memory, .param .u32 seed, .param .u64 errors) {
  .reg .u64 %words, %memory, %errors, %index, %stride, %address;
  .reg .u32 %seed, %value, %found;
  .reg .pred %done, %wrong;
  ld.param.u64 %words, [words];
  ld.param.u64 %memory, [memory];
  ld.param.u32 %seed, [seed];
  ld.param.u64 %errors, [errors];
  call (%index), first;
  call (%stride), threads;
again:
  setp.ge.u64 %done, %index, %words;
  @%done ret;
  cvt.u32.u64 %value, %index;
  mul.lo.u32 %value, %value, 2654435761;
  xor.b32 %value, %value, %seed;
  mad.lo.u64 %address, %index, 4, %memory;
  ld.global.u32 %found, [%address];
  setp.ne.u32 %wrong, %found, %value;
  @%wrong red.global.add.u64 [%errors], 1;
  add.u64 %index, %index, %stride;
  bra again;
}

.visible .entry copy(.param .u64 words, .param .u64 source, .param .u64 target) {
  .reg .u64 %quads, %source, %target, %index, %stride, %address;
  .reg .u32 %a, %b, %c, %d;
  .reg .pred %done;
  ld.param.u64 %quads, [words];
  shr.u64 %quads, %quads, 2;
  ld.param.u64 %source, [source];
  ld.param.u64 %target, [target];
  call (%index), first;
  call (%stride), threads;
again:
  setp.ge.u64 %done, %index, %quads;
  @%done ret;
  mad.lo.u64 %address, %index, 16, %source;
  ld.global.v4.u32 {%a, %b, %c, %d}, [%address];
  mad.lo.u64 %address, %index, 16, %target;
  st.global.v4.u32 [%address], {%a, %b, %c, %d};
  add.u64 %index, %index, %stride;
  bra again;
}

.visible .entry burn(.param .u64 steps, .param .f32 start, .param .f32 expected, .param .u64 errors) {
  .reg .u64 %errors;
  .reg .u32 %left;
  .reg .f32 %x, %negated, %expected;
  .reg .pred %more, %wrong;
  ld.param.u32 %left, [steps];
  ld.param.f32 %x, [start];
  ld.param.f32 %expected, [expected];
  ld.param.u64 %errors, [errors];
again:
  neg.f32 %negated, %x;
  fma.rn.f32 %x, %negated, %x, %x;
  mul.rn.f32 %x, %x, 0f4079999A;
  sub.u32 %left, %left, 1;
  setp.ne.u32 %more, %left, 0;
  @%more bra again;
  setp.neu.f32 %wrong, %x, %expected;
  @%wrong red.global.add.u64 [%errors], 1;
  ret;
})";

constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr unsigned kBlocks = 8192, kThreads = 256;

class Tester {
 public:
  Tester() : stream_(start()) {
    api::cuModuleLoadData(&module_, static_cast<const void*>(kTests));
    api::cuMemAlloc_v2(&errors_, sizeof(uint64_t));
    take_errors();
  }

  uint64_t test_pattern(Pointer memory, uint64_t bytes) {
    for (const uint32_t seed : {0x5A5A5A5AU, 0xA5A5A5A5U}) {
      launch("fill", bytes / 4, memory, seed);
      launch("check", bytes / 4, memory, seed, errors_);
    }
    return take_errors();
  }

  // The best of a few tries, each queued behind a copy so that no launch is timed.
  uint64_t measure_bandwidth(Pointer memory, uint64_t bytes) {
    constexpr int kTries = 6, kCopies = 4;
    const uint64_t half = std::min(bytes, 1024 * kMiB) / 2;
    Handle before = nullptr, after = nullptr;
    api::cuEventCreate(&before, 0U);
    api::cuEventCreate(&after, 0U);
    float least = INFINITY;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      for (int copy = 0; copy <= kCopies; ++copy) {
        launch("copy", half / 4, memory, memory + half);
        if (copy == 0) api::cuEventRecord(before, stream_);
      }
      api::cuEventRecord(after, stream_);
      api::cuEventSynchronize(after);
      float milliseconds = 0;
      api::cuEventElapsedTime(&milliseconds, before, after);
      if (milliseconds > 0) least = std::min(least, milliseconds);
    }
    return static_cast<uint64_t>(static_cast<double>(2 * half * kCopies) / least / 1e6);
  }

  uint64_t burn_until(std::chrono::steady_clock::time_point end) {
    constexpr uint64_t kSteps = 20'000;
    constexpr float kStart = 0.3F;
    float expected = kStart;
    for (uint64_t step = 0; step < kSteps; ++step)
      expected = std::fma(-expected, expected, expected) * 3.9F;
    do {
      for (int round = 0; round < 4; ++round) launch("burn", kSteps, kStart, expected, errors_);
      api::cuStreamSynchronize(stream_);
    } while (std::chrono::steady_clock::now() < end);
    return take_errors();
  }

 private:
  template <class... Parameters>
  void launch(const char* name, Parameters... parameters) {
    Handle function = nullptr;
    api::cuModuleGetFunction(&function, module_, name);
    void* addresses[] = {&parameters...};
    api::cuLaunchKernel(function, kBlocks, 1U, 1U, kThreads, 1U, 1U, 0U, stream_,
                        static_cast<void**>(addresses), nullptr);
  }

  // Word 0 of the pattern is its seed, so filling each half by itself clears the count.
  uint64_t take_errors() {
    uint64_t count = 0;
    api::cuStreamSynchronize(stream_);
    api::cuMemcpyDtoH_v2(static_cast<void*>(&count), errors_, sizeof count);
    for (const Pointer word : {errors_, errors_ + 4}) launch("fill", uint64_t{1}, word, 0U);
    return count;
  }

  Handle stream_;
  Handle module_ = nullptr;
  Pointer errors_ = 0;
};

}  // namespace

void validate(const Options& options) {
  using Clock = std::chrono::steady_clock;
  Tester tester;
  size_t free = 0, total = 0;
  api::cuMemGetInfo_v2(&free, &total);
  // The driver needs some of what is free for its own use.
  const uint64_t most = (free - std::min<uint64_t>(free / 2, 512 * kMiB)) / (2 * kMiB) * 2 * kMiB;
  const uint64_t bytes = options.mib == 0 ? most : std::min<uint64_t>(most, options.mib * kMiB);
  Pointer memory = 0;
  api::cuMemAlloc_v2(&memory, bytes);
  const uint64_t wrong_words = tester.test_pattern(memory, bytes);
  const uint64_t bandwidth = tester.measure_bandwidth(memory, bytes);
  const auto began = Clock::now();
  const uint64_t wrong_results = tester.burn_until(began + std::chrono::seconds(options.seconds));
  std::printf(
      "{\"tested_mib\": %lu, \"wrong_words\": %lu, \"gb_per_s\": %lu, \"burn_ms\": %ld, "
      "\"wrong_results\": %lu}\n",
      bytes / kMiB, wrong_words, bandwidth, (Clock::now() - began) / std::chrono::milliseconds(1),
      wrong_results);
}

}  // namespace gpuload
