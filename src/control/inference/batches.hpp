// Batches and their results. A line is billed in the transaction that stores its result, and only
// if that is its first.
#pragma once

#include "control/inference/files.hpp"
#include "control/metering/tokens.hpp"

namespace sublet::control::inference {

// A batch has been made or cancelled.
constexpr std::string_view kBatchesTopic = "batches";
constexpr int64_t kMostBatchLines = 50'000;
constexpr std::string_view kNoRoomForResults =
    "your files leave no room for more results; delete some";

struct StoredBatch {
  static constexpr std::string_view kTable = "batches";
  bool has_expired(Time now) const { return unix_seconds(now) >= shown.expires_at; }

  BatchId id;
  OrgId org;
  ProjectId project;
  std::string key;  // Whose use it counts as.
  bool live = true;
  FileId input;
  Duration output_life = kLongestFileLife;
  protocol::Batch shown;
  protocol::Manifest manifest;
  int64_t result_bytes = 0;
};
SUBLET_RECORD(StoredBatch, id, org, project, key, live, input, output_life, shown, manifest,
              result_bytes)

struct LineResult {
  int64_t line = 0;  // In the input file, from 1.
  bool succeeded = false;
  std::string text;  // Its line of output, with no line end.
  std::string model_version;
  std::optional<metering::TokenUse> use;
  bool has_expired = false;
};

Result<StoredBatch> create_batch(Tx& tx, const InferencePolicy& policy,
                                 const identity::Tenant& tenant, const std::string& key,
                                 const protocol::NewBatch& request);
Result<StoredBatch> batch_of(Tx& tx, const identity::Tenant& tenant, std::string_view id);
Result<StoredBatch> cancel_batch(Tx& tx, const identity::Tenant& tenant, std::string_view id);
Result<std::vector<StoredBatch>> live_batches(Tx& tx);

// Locks it, and saves what `change` makes of it.
Result<StoredBatch> change_batch(Tx& tx, const BatchId& id,
                                 const std::function<Result<>(StoredBatch&)>& change);
void move_batch(StoredBatch& batch, protocol::BatchStatus status, Time now);

// Returns whether the organisation has room for more.
Result<bool> store_results(Tx& tx, const Context& context, const BatchId& id,
                           std::span<const LineResult> results,
                           const std::optional<std::string>& waiting_for);
Result<std::vector<int64_t>> answered_lines(Tx& tx, const BatchId& id);
// Writes its results into files, in the input's order, and ends it. It can be started again.
Result<> finish_batch(store::Database& database, const Context& context, const BatchId& id);

}  // namespace sublet::control::inference
