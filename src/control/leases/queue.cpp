#include "control/leases/queue.hpp"

namespace sublet::control::leases {
namespace {

struct Waiting {
  static constexpr std::string_view kTable = "leases";

  LeaseId id;
  OrgId org;
  Terms terms;
};
SUBLET_RECORD(Waiting, id, org, terms)

template <class Row>
Result<std::vector<Row>> in_fair_order(Tx& tx) {
  std::vector<Row> rows = TRY(tx.all<Row>("WHERE state = 'queued' AND rank = 0 ORDER BY id"));
  std::map<std::pair<OrgId, std::string>, int64_t> counts;
  std::map<LeaseId, int64_t> turns;
  for (const Row& row : rows) turns[row.id] = counts[{row.org, row.terms.gpu_model}]++;
  std::ranges::sort(rows, {}, [&](const Row& row) { return std::tie(turns[row.id], row.id); });
  // Bids for one offer take each other's places, highest first.
  std::map<std::string, std::vector<size_t>> places;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (rows[index].terms.interruptible) places[rows[index].terms.offer].push_back(index);
  }
  std::vector<Row> ordered = rows;
  for (const auto& [offer, fair] : places) {
    std::vector<size_t> by_bid = fair;
    std::ranges::sort(by_bid, {}, [&](size_t index) {
      const Terms& terms = rows[index].terms;
      return std::tuple(terms.is_partners, -terms.list_price.value_or(Money()), index);
    });
    for (size_t turn = 0; turn < fair.size(); ++turn) ordered[fair[turn]] = rows[by_bid[turn]];
  }
  return ordered;
}

}  // namespace

Result<std::vector<Lease>> queue(Tx& tx) { return in_fair_order<Lease>(tx); }

Result<int64_t> place_in_queue(Tx& tx, const Lease& lease) {
  int64_t place = 1;
  for (const Waiting& other : TRY(in_fair_order<Waiting>(tx))) {
    if (other.id == lease.whole()) break;
    place += other.terms.gpu_model == lease.terms.gpu_model ? 1 : 0;
  }
  return place;
}

}  // namespace sublet::control::leases
