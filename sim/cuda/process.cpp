#include "process.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "../mig.hpp"

namespace sim {
namespace {

using Dead = SharedCard::Dead;

std::string from_environment(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

// 0 unless a control daemon answers.
uint8_t mps_percent() {
  sockaddr_un address{.sun_family = AF_UNIX};
  (from_environment("CUDA_MPS_PIPE_DIRECTORY", "/tmp/nvidia-mps") + "/control")
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const int link = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const bool answers = connect(link, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  close(link);
  const long percent = std::strtol(
      from_environment("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "100").c_str(), nullptr, 10);
  return answers ? std::clamp(percent, 1L, 100L) : 0;
}

// The first slot of the first instance that the process may use.
std::optional<unsigned> instance_for(const Driver& driver, const Card& card, const CardState& state,
                                     const std::string& wanted) {
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    const std::string device =
        capability_device(driver.root, capability_minor(card.minor, slot) + 1);
    if (state.engines[slot].has_compute_instance && access(device.c_str(), R_OK) == 0 &&
        (wanted.empty() || wanted.contains(mig_uuid(card, slot)))) {
      return slot;
    }
  }
  return std::nullopt;
}

void attach(Process& self, const Driver& driver, const Card& card, Client client) {
  const std::string wanted = from_environment("CUDA_VISIBLE_DEVICES");
  if (!wanted.empty() && !wanted.contains(card.uuid.substr(4, card.uuid.size() - 5))) return;
  if (driver.has_fault("lost", card)) return;
  SharedCard* shared = driver.open(card, SharedCard::Use::cuda);
  if (shared == nullptr) return;
  uint64_t instance_bytes = 0;
  if (const CardState state = shared->look(); state.mig) {
    const auto slot = instance_for(driver, card, state, wanted);
    if (!slot) return;
    client.engine = *slot;
    instance_bytes = mib_of(card, mig_profile(state.engines[*slot].profile)) * kMiB;
  }
  shared->update(Dead::clear_away, [&](CardState& state) {
    while (state.count <= shared->seat()) state.clients[state.count++] = {};
    return state.clients[shared->seat()] = client;
  });
  self.gpus.push_back({card, shared, instance_bytes});
}

Gpu::Room room_in(CardState& state, const Gpu& gpu, bool managed) {
  const Client& client = state.clients[gpu.shared->seat()];
  const auto room = [](uint64_t total, uint64_t used) {
    return Gpu::Room{total - std::min(used, total), total};
  };
  if (gpu.instance_bytes > 0) return room(gpu.instance_bytes, state.bytes_of_engine(client.engine));
  const Gpu::Room whole =
      room((gpu.card.total_mib - gpu.card.reserved_mib) * kMiB, state.bytes_in_use());
  const CgroupLimit* limit =
      managed || client.cgroup == 0 ? nullptr : state.limit_of(client.cgroup);
  if (limit == nullptr) return whole;
  return {std::min(whole.free, room(limit->hard, state.bytes_of_cgroup(client.cgroup)).free),
          limit->hard};
}

}  // namespace

Gpu::Room Gpu::room() {
  return shared->update(Dead::clear_away,
                        [&](CardState& state) { return room_in(state, *this, false); });
}

bool Gpu::take(uint64_t bytes, bool managed) {
  return shared->update(Dead::clear_away, [&](CardState& state) {
    if (room_in(state, *this, managed).free < bytes) return false;
    Client& client = state.clients[shared->seat()];
    (managed ? client.managed_bytes : client.bytes) += bytes;
    return true;
  });
}

void Gpu::give_back(uint64_t bytes, bool managed) {
  shared->update(Dead::ignore, [&](CardState& state) {
    Client& client = state.clients[shared->seat()];
    return (managed ? client.managed_bytes : client.bytes) -= bytes;
  });
}

Nanoseconds Gpu::submit(Nanoseconds duration) {
  submitted += duration;
  const Nanoseconds done = shared->update(Dead::ignore, [&](CardState& state) {
    state.clients[shared->seat()].submitted = submitted;
    return state.clients[shared->seat()].done;
  });
  queue.push_back(submitted);
  while (!queue.empty() && queue.front() <= done) queue.pop_front();
  return submitted;
}

Client Gpu::progress() {
  return shared->update(Dead::clear_away,
                        [&](CardState& state) { return state.clients[shared->seat()]; });
}

bool Backing::resize(uint64_t bytes) {
  if (gpu_ != nullptr && bytes > bytes_ && !gpu_->take(bytes - bytes_, managed_)) return false;
  if (gpu_ != nullptr && bytes < bytes_) gpu_->give_back(bytes_ - bytes, managed_);
  bytes_ = bytes;
  return true;
}

uint64_t Process::add(std::unique_ptr<Object> object, Handle context, uint64_t span) {
  object->context = context;
  objects[next_id] = std::move(object);
  return std::exchange(next_id, next_id + round_up(span + 1, 2 * kMiB));
}

std::vector<Handle>& Process::context_stack() {
  thread_local std::vector<Handle> stack;
  return stack;
}

Gpu* Process::gpu_of(Handle context) {
  const Context* found = find<Context>(context);
  return found == nullptr ? nullptr : found->gpu;
}

Stream* Process::stream(Handle handle) {
  if (id_of(handle) > kPerThreadStream) return find<Stream>(handle);
  if (gpu_of(current()) == nullptr) return nullptr;
  Stream& stream = default_streams[current()];
  stream.context = current();
  return &stream;
}

// Never destroyed, since other threads may still call in while the process exits.
Process& process() {
  static auto* const self = new Process;
  return *self;
}

Status start_driver() {
  Process& self = process();
  if (self.forked) return kNotInitialised;
  const std::scoped_lock lock(self.mutex);
  if (!self.gpus.empty()) return kSuccess;
  const Driver driver = Driver::load(locate_root());
  if (driver.has_fault("no-cuda")) return kNotInitialised;
  const Client client{.present = true, .mps_percent = mps_percent(), .cgroup = own_cgroup()};
  for (const Card& card : driver.cards) attach(self, driver, card, client);
  if (self.gpus.empty()) return kNoDevice;
  pthread_atfork(nullptr, nullptr, [] { process().forked = true; });
  return kSuccess;
}

void await(Process& self, Gpu& gpu, Nanoseconds mark) {
  for (Nanoseconds left = 0; (left = mark - gpu.progress().done) > 0;) {
    self.mutex.unlock();
    std::this_thread::sleep_for(std::chrono::nanoseconds(left));
    self.mutex.lock();
  }
}

}  // namespace sim
