// Simulated streams, events, capture and launches.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "process.hpp"

using namespace sim;

namespace {

// A launch waits while this many are unfinished, as it does on a real card.
constexpr size_t kQueueDepth = 1024;

struct Event : Object {
  Nanoseconds mark = 0, at = 0;
  bool reached = true;
};

thread_local unsigned capture_mode = 0;
int captures = 0;

// While any stream is being captured, a thread that is not in relaxed mode may not ask after work.
bool spoils_captures(Process& self) {
  if (captures == 0 || capture_mode == kCaptureRelaxed) return false;
  for (const auto& [id, object] : self.objects) {
    if (auto* stream = dynamic_cast<Stream*>(object.get()))
      stream->spoilt |= stream->capture != nullptr;
  }
  return true;
}

Event& event_of(Process& self, Handle handle) {
  if (auto* event = self.find<Event>(handle)) return *event;
  std::fputs("simulated driver: an event was used after it or its context was destroyed\n", stderr);
  std::abort();
}

// The time is exact unless another process has run since the event was reached.
Status query(Process& self, Event& event) {
  if (event.reached) return kSuccess;
  const Client client = self.gpu_of(event.context)->progress();
  if (client.done < event.mark) return kNotReady;
  event.at = std::max(event.at, client.ran_until - (client.done - event.mark));
  return give(&event.reached, true);
}

template <class Body>
Status on_stream(Handle handle, Body body) {
  return enter([&](Process& self) {
    Stream* stream = self.stream(handle);
    return stream == nullptr ? kInvalidHandle : body(self, *stream);
  });
}

Status synchronise(Process& self, Gpu& gpu, Nanoseconds mark) {
  if (spoils_captures(self)) return kCaptureUnsupported;
  await(self, gpu, mark);
  release_spare_memory(self);
  return kSuccess;
}

Status launch(Handle function, Handle stream, void** parameters) {
  return enter([&](Process& self) {
    if (parameters == nullptr) return kInvalidValue;
    const auto duration = duration_of(self, function, *static_cast<int64_t*>(*parameters));
    return duration ? enqueue(self, stream, *duration) : kInvalidHandle;
  });
}

}  // namespace

Status sim::enqueue(Process& self, Handle handle, Nanoseconds duration) {
  Stream* stream = self.stream(handle);
  if (stream == nullptr || duration < 0) return kInvalidHandle;
  if (stream->capture != nullptr) {
    add_node(self, stream->capture, duration, 0);
    return kSuccess;
  }
  Gpu& gpu = *self.gpu_of(stream->context);
  stream->mark = gpu.submit(duration);
  if (gpu.queue.size() > kQueueDepth) await(self, gpu, gpu.queue[kQueueDepth / 16]);
  return kSuccess;
}

Status cuStreamCreate(Handle* out, unsigned) {
  return in_context([&](Process& self, Gpu&) {
    return give(out, Process::handle_of(self.add(std::make_unique<Stream>(), Process::current())));
  });
}
Status cuStreamDestroy_v2(Handle stream) {
  return enter([&](Process& self) { return self.remove<Stream>(stream); });
}
Status cuStreamGetCtx(Handle handle, Handle* out) {
  return on_stream(handle, [&](Process&, Stream& stream) { return give(out, stream.context); });
}

Status cuStreamSynchronize(Handle handle) {
  return on_stream(handle, [&](Process& self, Stream& stream) {
    return synchronise(self, *self.gpu_of(stream.context), stream.mark);
  });
}
Status cuCtxSynchronize() {
  return in_context([](Process& self, Gpu& gpu) { return synchronise(self, gpu, gpu.submitted); });
}

Status cuStreamIsCapturing(Handle handle, unsigned* out) {
  return on_stream(handle,
                   [&](Process&, Stream& stream) { return give(out, stream.capture != nullptr); });
}

Status cuStreamBeginCapture_v2(Handle handle, unsigned) {
  return on_stream(handle, [&](Process& self, Stream& stream) {
    if (Process::id_of(handle) <= kLegacyStream || stream.capture != nullptr)
      return kCaptureUnsupported;
    ++captures;
    return give(&stream.capture, Process::handle_of(self.add(std::make_unique<Graph>(), nullptr)));
  });
}

Status cuStreamEndCapture(Handle handle, Handle* out) {
  return on_stream(handle, [&](Process&, Stream& stream) {
    if (stream.capture == nullptr) return kInvalidValue;
    --captures;
    give(out, std::exchange(stream.capture, nullptr));
    return std::exchange(stream.spoilt, false) ? kCaptureInvalidated : kSuccess;
  });
}

Status cuThreadExchangeStreamCaptureMode(unsigned* mode) {
  return give(mode, std::exchange(capture_mode, *mode));
}

Status cuEventCreate(Handle* out, unsigned) {
  return in_context([&](Process& self, Gpu&) {
    return give(out, Process::handle_of(self.add(std::make_unique<Event>(), Process::current())));
  });
}

Status cuEventDestroy_v2(Handle event) {
  return enter([&](Process& self) {
    event_of(self, event);
    return self.remove<Event>(event);
  });
}

Status cuEventRecord(Handle handle, Handle in) {
  return on_stream(in, [&](Process& self, Stream& stream) {
    Event& event = event_of(self, handle);
    if (event.context != stream.context) return kInvalidHandle;
    // Graphs here have no event nodes.
    stream.spoilt |= stream.capture != nullptr;
    event.mark = stream.mark;
    event.at = monotonic_ns();
    return give(&event.reached, self.gpu_of(stream.context)->progress().done >= event.mark);
  });
}

Status cuEventQuery(Handle event) {
  return enter([&](Process& self) {
    return spoils_captures(self) ? kCaptureUnsupported : query(self, event_of(self, event));
  });
}

Status cuEventSynchronize(Handle handle) {
  return enter([&](Process& self) {
    const Event& event = event_of(self, handle);
    return synchronise(self, *self.gpu_of(event.context), event.mark);
  });
}

Status cuEventElapsedTime(float* milliseconds, Handle first, Handle second) {
  return enter([&](Process& self) {
    Event &from = event_of(self, first), &to = event_of(self, second);
    if (query(self, from) != kSuccess || query(self, to) != kSuccess) return kNotReady;
    return give(milliseconds, static_cast<double>(to.at - from.at) / 1e6);
  });
}

#define SUBLET_LAUNCH(name, ...)                                                           \
  Status name(Handle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
              unsigned, Handle stream, void** parameters __VA_OPT__(, ) __VA_ARGS__) {     \
    return launch(function, stream, parameters);                                           \
  }
SUBLET_LAUNCH(cuLaunchKernel, void**)
SUBLET_LAUNCH(cuLaunchKernel_ptsz, void**)
SUBLET_LAUNCH(cuLaunchCooperativeKernel)
SUBLET_LAUNCH(cuLaunchCooperativeKernel_ptsz)

Status cuLaunchKernelEx(const LaunchConfig* config, Handle function, void** parameters, void**) {
  return launch(function, config->stream, parameters);
}
Status cuLaunchKernelEx_ptsz(const LaunchConfig* config, Handle function, void** parameters,
                             void**) {
  return launch(function, config->stream, parameters);
}
