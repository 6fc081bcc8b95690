#include "gateway/batch_desk.hpp"

#include "base/log.hpp"

namespace sublet::gateway {
namespace {

using protocol::BatchStatus;

// So that reading large files leaves workers for the API.
constexpr size_t kMostBusyBatches = 3;
constexpr int kMostRunsOfOneOrg = 4;

}  // namespace

void BatchDesk::tend(Duration now) {
  if (!hall_.lead.is_here()) return stop_runs();
  for (const auto& [id, run] : runs_) {
    run->tend(now);
    is_due_ |= run->is_over();
  }
  // A list that is read while a batch is being changed could be behind that change.
  if (is_listing_ || !busy_.empty() || (!is_due_ && now - listed_at_ < 5s)) return;
  is_due_ = false;
  is_listing_ = true;
  listed_at_ = now;
  using Listing = std::pair<std::vector<control::inference::StoredBatch>, Time>;
  hall_.loop.ask(
      [&database = hall_.lead.database] {
        return database.read([](Tx& tx) -> Result<Listing> {
          return Listing(TRY(control::inference::live_batches(tx)), tx.now());
        });
      },
      [this](const Result<Listing>& listing) {
        is_listing_ = false;
        if (!halted_ && log::succeeded(listing, "list batches"))
          review(listing->first, listing->second);
      });
}

void BatchDesk::review(const std::vector<control::inference::StoredBatch>& batches, Time now) {
  std::map<OrgId, int> running;
  for (const control::inference::StoredBatch& batch : batches) {
    const BatchStatus status = batch.shown.status;
    const auto run = runs_.find(batch.id);
    const bool has_expired = batch.has_expired(now);
    if (status == BatchStatus::in_progress) ++running[batch.org];
    if (run != runs_.end()) {
      if (status == BatchStatus::cancelling) run->second->stop();
      if (status == BatchStatus::in_progress && has_expired) run->second->expire();
      if (!run->second->is_over()) continue;
    }
    if (busy_.size() == kMostBusyBatches) {
      is_due_ = true;
    } else if (status == BatchStatus::validating) {
      work_on(batch.id, "validate a batch",
              [&hall = hall_, batch] { return validate(hall.lead.database, hall.context, batch); });
    } else if (status != BatchStatus::in_progress || run != runs_.end()) {
      work_on(batch.id, "finish a batch", [&hall = hall_, id = batch.id] {
        return control::inference::finish_batch(hall.lead.database, hall.context, id);
      });
      runs_.erase(batch.id);
    } else if (has_expired || running[batch.org] <= kMostRunsOfOneOrg) {
      begin_run(batch, has_expired);
    }
  }
}

void BatchDesk::begin_run(const control::inference::StoredBatch& batch, bool has_expired) {
  busy_.insert(batch.id);
  hall_.loop.ask(
      [&database = hall_.database, id = batch.id] {
        return database.read([&](Tx& tx) { return control::inference::answered_lines(tx, id); });
      },
      [this, batch, has_expired](Result<std::vector<int64_t>> answered) {
        busy_.erase(batch.id);
        if (halted_ || !log::succeeded(answered, "resume a batch")) return;
        const auto run = runs_[batch.id] =
            std::make_shared<BatchRun>(hall_, batch, *std::move(answered));
        if (has_expired) run->expire();
        run->tend(monotonic_now());
      });
}

void BatchDesk::work_on(const BatchId& id, std::string_view what, std::function<Result<>()> work) {
  busy_.insert(id);
  hall_.loop.ask(std::move(work), [this, id, what](const Result<>& done) {
    busy_.erase(id);
    is_due_ |= log::succeeded(about(id.text(), done), what);
  });
}

void BatchDesk::halt() {
  halted_ = true;
  stop_runs();
}

void BatchDesk::stop_runs() {
  for (const auto& [id, run] : std::exchange(runs_, {})) run->stop();
}

}  // namespace sublet::gateway
