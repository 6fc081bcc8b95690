#include "control/leases/output.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sublet::control::leases {
namespace {

constexpr size_t kMostInReply = 256 * kKiB;
constexpr int kRowsInReply = 200;

struct OutputRow {
  static constexpr std::string_view kTable = "lease_output";
  LeaseId lease;
  int64_t first_byte = 0;
  int64_t end_byte = 0;
  std::string text;
};
SUBLET_RECORD(OutputRow, lease, first_byte, end_byte, text)

std::string without_first(std::string_view text, int64_t bytes) {
  return text::to_valid_utf8(text.substr(std::clamp<int64_t>(bytes, 0, std::ssize(text))));
}

}  // namespace

Result<> append_output(Tx& tx, const protocol::PodOutput& output, Bytes most_kept) {
  if (output.offset < 0 || output.offset > int64_t{1} << 60) return invalid("offset: out of range");
  const auto stored = TRY(tx.value<int64_t>(
      "SELECT COALESCE(MAX(end_byte), 0) FROM lease_output WHERE lease = ?", output.lease));
  const int64_t end = output.offset + std::ssize(output.text);
  if (end <= stored) return {};
  TRY(tx.insert(OutputRow{output.lease, std::max(stored, output.offset), end,
                          without_first(output.text, stored - output.offset)}));
  TRY(tx.execute("DELETE FROM lease_output WHERE lease = ? AND end_byte <= ?", output.lease,
                 end - most_kept.count));
  tx.notify(topic_of(output.lease));
  return {};
}

Result<protocol::LogPiece> read_output(Tx& tx, const Lease& lease, int64_t offset) {
  if (offset < 0) return invalid("offset: it cannot be negative");
  const auto rows =
      TRY(tx.all<OutputRow>("WHERE lease = ? AND end_byte > ? ORDER BY end_byte LIMIT ?", lease.id,
                            offset, kRowsInReply));
  protocol::LogPiece piece{.offset = offset, .next_offset = offset};
  if (!rows.empty()) piece.offset = std::max(offset, rows.front().first_byte);
  for (const OutputRow& row : rows) {
    if (piece.text.size() >= kMostInReply) break;
    piece.text += without_first(row.text, offset - row.first_byte);
    piece.next_offset = row.end_byte;
  }
  const bool halted = lease.state == LeaseState::stopped && lease.is_seen(protocol::Phase::stopped);
  piece.complete = rows.empty() && (is_final(lease.state) || halted);
  return piece;
}

Result<> erase_output(Tx& tx, const LeaseId& lease) {
  TRY(tx.execute("DELETE FROM lease_output WHERE lease = ?", lease));
  return {};
}

}  // namespace sublet::control::leases
