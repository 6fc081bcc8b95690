#include "control/metering/anchors.hpp"

namespace sublet::control::metering {

Result<> anchor(Tx& tx, const NodeId& node, const protocol::Report& report) {
  const Time reading = tx.now() - Duration(report.sent_ms);
  const std::optional<Time> zero = TRY(zero_of(tx, node, report.boot));
  // Delay in transit only ever makes a reading late. The anchor holds still within that, so that
  // consecutive intervals meet exactly, and moves when a clock has stepped or drifted.
  if (zero && reading > *zero - 1s && reading < *zero + protocol::kReportTimeout) return {};
  TRY(
      tx.execute("INSERT INTO clock_anchors (node, boot, zero_at) VALUES (?, ?, ?) "
                 "ON CONFLICT (node, boot) DO UPDATE SET zero_at = excluded.zero_at",
                 node, report.boot, reading));
  return {};
}

Result<std::optional<Time>> zero_of(Tx& tx, const NodeId& node, const std::string& boot) {
  const auto found = TRY(
      tx.select<Time>("SELECT zero_at FROM clock_anchors WHERE node = ? AND boot = ?", node, boot));
  if (found.empty()) return std::nullopt;
  return found.front();
}

}  // namespace sublet::control::metering
