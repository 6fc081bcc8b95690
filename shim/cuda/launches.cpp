// Every way of launching a kernel waits for the share's turn.
#include "pacer.hpp"

using namespace shim;

#define SUBLET_LAUNCH(name, stream_meant, ...)                                        \
  Status name(Handle function, unsigned x, unsigned y, unsigned z, unsigned block_x,  \
              unsigned block_y, unsigned block_z, unsigned shared, Handle stream,     \
              void** parameters __VA_OPT__(, void** __VA_ARGS__)) {                   \
    return pacer::launch(stream_meant, function, uint64_t{x} * y * z, [=] {           \
      return real::name(function, x, y, z, block_x, block_y, block_z, shared, stream, \
                        parameters __VA_OPT__(, ) __VA_ARGS__);                       \
    });                                                                               \
  }
SUBLET_LAUNCH(cuLaunchKernel, stream, extra)
SUBLET_LAUNCH(cuLaunchKernel_ptsz, per_thread(stream), extra)
SUBLET_LAUNCH(cuLaunchCooperativeKernel, stream)
SUBLET_LAUNCH(cuLaunchCooperativeKernel_ptsz, per_thread(stream))

namespace {

uint64_t blocks_in(std::span<const unsigned, 3> grid) {
  return uint64_t{grid[0]} * grid[1] * grid[2];
}

}  // namespace

Status cuLaunchKernelEx(const LaunchConfig* config, Handle function, void** parameters,
                        void** extra) {
  if (config == nullptr) return kInvalidValue;
  return pacer::launch(config->stream, function, blocks_in(config->grid),
                       [=] { return real::cuLaunchKernelEx(config, function, parameters, extra); });
}

Status cuLaunchKernelEx_ptsz(const LaunchConfig* config, Handle function, void** parameters,
                             void** extra) {
  if (config == nullptr) return kInvalidValue;
  return pacer::launch(per_thread(config->stream), function, blocks_in(config->grid), [=] {
    return real::cuLaunchKernelEx_ptsz(config, function, parameters, extra);
  });
}

// A pod has one GPU, so there is one launch in the list.
Status cuLaunchCooperativeKernelMultiDevice(KernelLaunch* launches, unsigned count,
                                            unsigned flags) {
  if (launches == nullptr || count == 0) return kInvalidValue;
  return pacer::launch(launches->stream, launches->function, blocks_in(launches->grid), [=] {
    return real::cuLaunchCooperativeKernelMultiDevice(launches, count, flags);
  });
}

Status cuLaunch(Handle function) {
  return pacer::launch(nullptr, function, 1, [=] { return real::cuLaunch(function); });
}
Status cuLaunchGrid(Handle function, int x, int y) {
  return pacer::launch(nullptr, function, 1, [=] { return real::cuLaunchGrid(function, x, y); });
}
Status cuLaunchGridAsync(Handle function, int x, int y, Handle stream) {
  return pacer::launch(stream, function, 1,
                       [=] { return real::cuLaunchGridAsync(function, x, y, stream); });
}
