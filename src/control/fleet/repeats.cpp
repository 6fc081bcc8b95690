#include "control/fleet/repeats.hpp"
#include "base/json.hpp"
#include "control/fleet/possible.hpp"

namespace sublet::control::fleet {
namespace {

constexpr int64_t kInFullEvery = 4;

// A new generation of orders may give the same facts a new meaning.
std::string substance_of(const Node& node, const protocol::Report& report,
                         std::string_view seen_from) {
  protocol::Report rest = report;
  rest.sequence = rest.sent_ms = 0;
  rest.evidence.clear();
  rest.readings.clear();
  rest.egress.clear();
  return crypto::sha256_hex(fmt::format("{} {} {}", node.generation, seen_from,
                                        json::print(rest, json::Writing::skip_empty)));
}

}  // namespace

Result<bool> take_if_a_repeat(Tx& tx, const FleetPolicy& policy, Node& node,
                              const protocol::Report& report, std::string_view seen_from) {
  if (policy.report_every < protocol::kSeldomReports) return false;
  const bool is_new =
      TRY(tx.execute("INSERT INTO report_digests (node, digest) VALUES (?, ?) ON CONFLICT (node) "
                     "DO UPDATE SET "
                     "digest = excluded.digest WHERE report_digests.digest <> excluded.digest",
                     node.id, substance_of(node, report, seen_from))) > 0;
  // Nodes that began together take their turns apart.
  if (is_new || !node.is_healthy() || node.supplier || !report.faults.empty() ||
      !report.results.empty() ||
      (report.sequence % kInFullEvery + node.ordinal) % kInFullEvery == 0)
    return false;
  TRY(check_is_possible(report));
  node.sequence = report.sequence;
  node.last_seen_at = tx.now();
  TRY(tx.execute("UPDATE nodes SET sequence = ?, last_seen_at = ? WHERE id = ?", node.sequence,
                 node.last_seen_at, node.id));
  return true;
}

}  // namespace sublet::control::fleet
