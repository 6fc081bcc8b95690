// Takes each live batch through its states: validated, run, and written out.
#pragma once

#include "gateway/batch_run.hpp"

namespace sublet::gateway {

class BatchDesk {
 public:
  explicit BatchDesk(Hall& hall) : hall_(hall) {}

  // A batch has been made or cancelled.
  void wake() { is_due_ = true; }
  void tend(Duration now);
  void halt();

 private:
  void stop_runs();
  void review(const std::vector<control::inference::StoredBatch>& batches, Time now);
  void begin_run(const control::inference::StoredBatch& batch, bool has_expired);
  // Long work on a worker. A batch has one piece at a time.
  void work_on(const BatchId& id, std::string_view what, std::function<Result<>()> work);

  Hall& hall_;
  std::map<BatchId, std::shared_ptr<BatchRun>> runs_;
  std::set<BatchId> busy_;
  bool is_due_ = true, is_listing_ = false, halted_ = false;
  Duration listed_at_{};
};

}  // namespace sublet::gateway
