// What the agent and the shim that it mounts into a shared-GPU pod (shim/) agree on. A pod keeps
// its shim across upgrades of the agent, so nothing here may change its meaning.
#pragma once

#include <cstdint>

namespace sublet::protocol::share {

// All of these lie beside the shim, so that nothing comes from the environment.
constexpr const char* kCudaShim = "libcuda.so.1";
constexpr const char* kNvmlShim = "libnvidia-ml.so.1";
// Under names that neither a program nor ldconfig asks for.
constexpr const char* kRealCuda = "driver/libcuda.so.driver";
constexpr const char* kRealNvml = "driver/libnvidia-ml.so.driver";
// Read-only, and the share's own.
constexpr const char* kFolder = "share";
constexpr const char* kLimits = "share/limits";
constexpr const char* kSocket = "share/agent";
// Writable by this share alone. The agent never reads it.
constexpr const char* kLedgerFolder = "share/ledger";

constexpr int kMostProcesses = 64;

struct Limits {
  uint64_t memory_bytes;
  uint32_t mps_percent;  // Of the card's threads; 0 where the share takes turns instead.
  char gpu[100];         // Its UUID.
};

enum class Grant : uint8_t {
  wait,  // Launch nothing.
  go,    // Keep a few milliseconds of work in flight.
  free,  // Nobody else wants the card. What it says of its activity is then only rough.
};

constexpr uint8_t kRunning = 1;  // The process has work on the card.
constexpr uint8_t kWaiting = 2;  // It has more to launch.

// One to a SOCK_SEQPACKET datagram. Each side sends one whenever its value changes.
struct Message {
  static constexpr uint16_t kMark = 0x5301;

  // `size` is what `recv` returned for it.
  bool is_sound(int64_t size) const { return size == sizeof(Message) && mark == kMark; }

  uint16_t mark = kMark;
  uint8_t activity = 0;  // From the shim.
  Grant grant{};         // From the agent.
  int32_t host_pid = 0;  // From the agent: the process's id as older drivers give it.
};

}  // namespace sublet::protocol::share
