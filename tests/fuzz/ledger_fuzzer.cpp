// The ledger that the shims of a share keep, and that anything in the pod can write over. An
// input's first byte says which of the first rows have living processes, and the rest is the file.
#include <fcntl.h>

#include "fuzz/fuzzer.hpp"
#include "fuzz/inputs.hpp"
#include "host/files.hpp"
#include "ledger.hpp"

// These stand in for the pod's files, and for a driver that lists no processes.
shim::Path shim::beside_shim(const char*) {
  Path path{};
  sublet::fuzz::scratch_folder().native().copy(path.data(), path.size() - 1);
  return path;
}

const shim::contract::Limits* shim::limits() {
  static constexpr contract::Limits kGiven{uint64_t{10} << 30};
  return &kGiven;
}

void* shim::find_in_nvml(const char*) {
  return reinterpret_cast<void*>(+[] { return nvml::kFunctionNotFound; });
}

namespace sublet::fuzz {
namespace {

// There is only one, since a ledger never closes its file.
shim::Ledger& own_ledger() {
  static shim::Ledger ledger;
  [[maybe_unused]] static const bool is_open = ledger.open() && ledger.take_row();
  return ledger;
}

const Fuzzer kShareLedger("share_ledger", 5000, [](std::string_view input) {
  constexpr uint64_t kWanted = uint64_t{1} << 30;
  shim::Ledger& ledger = own_ledger();
  ledger.hold(0);
  const unsigned living = take_byte(input);
  // Never closed either, which would drop the ledger's lock on its row.
  static const auto file = host::open_file(scratch_folder() / "rows", O_RDWR | O_APPEND);
  require(file && ftruncate(file->get(), 0) == 0 && host::write_to(*file, input), "a ledger");

  shim::LedgerRows rows{};
  input.copy(reinterpret_cast<char*>(rows.data()), sizeof rows);
  unsigned __int128 held = 0;
  for (int row = 1; row < 8; ++row) {
    const bool lives = (living >> row & 1) != 0;
    struct flock range{
        .l_type = static_cast<short>(lives ? F_WRLCK : F_UNLCK), .l_start = row, .l_len = 1};
    require(fcntl(file->get(), F_OFD_SETLK, &range) == 0, "a free row");
    if (lives) held += rows[row].bytes;
  }
  const uint64_t limit = shim::limits()->memory_bytes;
  const shim::MemoryView view(ledger.held_by_others(), UINT64_MAX);
  expect(view.free <= view.total, "no more is free than the share has");
  const bool fits = ledger.hold_within(kWanted, limit);
  expect(ledger.own().bytes == (fits ? kWanted : 0), "only what fits is held");
  // A pod that claims more than exists has lied, and the watchdog does not read this file.
  if (held + kWanted > UINT64_MAX) return;
  expect(fits == (held + kWanted <= limit), "the living count, and the dead do not");
  expect(fits == (view.free >= kWanted), "what is shown as free can be had");
});

}  // namespace
}  // namespace sublet::fuzz
