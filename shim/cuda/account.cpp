#include "account.hpp"

#include "pools.hpp"

namespace shim {
namespace {

// Kernels are loaded, and their local memory grows, with no call that the shim sees.
constexpr Nanoseconds kFreshFor = 100 * kMillisecond;

struct Account {
  uint64_t total() const {
    return counted + managed + pooled.visible + pooled.managed + unseen + reserved;
  }

  // Another call in progress may or may not show in NVML yet, so then only the pools are read.
  void measure(int own_calls) {
    pooled = pools::reserved();
    Listing listing;
    if (calls > own_calls) return;
    measured_at = now();
    if (!listing.read()) return;
    const nvml::ProcessInfo* self = listing.find(ledger.own());
    // An older driver's list is of no use until the agent has said who we are in it.
    if (self == nullptr && ledger.own().host_pid == 0 && unseen > 0) return;
    const auto listed = static_cast<int64_t>(self == nullptr ? 0 : self->used_memory);
    unseen = std::max<int64_t>(listed - counted - pooled.visible, 0);
  }

  Mutex mutex;
  Ledger ledger;
  int64_t counted = 0, managed = 0, unseen = 0, reserved = 0;
  pools::Reserved pooled;
  int calls = 0;
  Nanoseconds measured_at = 0;
};

constinit Account own;

}  // namespace

Change::Change() {
  const Lock lock(own.mutex);
  if (now() - own.measured_at > kFreshFor) own.measure(0);
  ++own.calls;
}

Change::~Change() {
  const Lock lock(own.mutex);
  --own.calls;
  own.reserved -= reserved_;
  own.ledger.hold(own.total());
}

bool Change::reserve(uint64_t bytes) {
  if (bytes == 0) return true;
  const uint64_t limit = limits()->memory_bytes;
  if (bytes > limit) return false;
  const Lock lock(own.mutex);
  if (!own.ledger.hold_within(own.total() + bytes, limit)) {
    pools::trim();
    own.measure(1);
    if (!own.ledger.hold_within(own.total() + bytes, limit)) return false;
  }
  reserved_ += static_cast<int64_t>(bytes);
  own.reserved += static_cast<int64_t>(bytes);
  return true;
}

void Change::count(int64_t bytes, bool managed) {
  const Lock lock(own.mutex);
  own.reserved -= std::exchange(reserved_, 0);
  (managed ? own.managed : own.counted) += bytes;
}

bool Change::measure() {
  const Lock lock(own.mutex);
  own.reserved -= std::exchange(reserved_, 0);
  const int64_t before = own.unseen;
  own.measure(1);
  growth_ = own.unseen - before;
  own.ledger.hold(own.total());
  return own.total() + own.ledger.held_by_others() <= limits()->memory_bytes;
}

bool account::open() {
  const Lock lock(own.mutex);
  return own.ledger.open() && own.ledger.take_row();
}

void account::set_host_pid(uint32_t pid) {
  const Lock lock(own.mutex);
  own.ledger.set_host_pid(pid);
}

MemoryView account::view(uint64_t real_free) {
  const Lock lock(own.mutex);
  own.measure(0);
  own.ledger.hold(own.total());
  return {own.total() + own.ledger.held_by_others(), real_free};
}

uint64_t account::context_bytes() { return own.ledger.context_bytes(); }
void account::set_context_bytes(uint64_t bytes) { own.ledger.set_context_bytes(bytes); }

}  // namespace shim
